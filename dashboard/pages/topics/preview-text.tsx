import type { ReactNode } from "react";
import type { Preview } from "../../../shared/api/topics.ts";
import classes from "./topics.module.css";

/** A payload in one line. It ends in an ellipsis if the console cut it, or if it does not fit. */
export function PreviewText({ preview: { text, form, cut } }: { preview: Preview }): ReactNode {
  return (
    <span className={classes.preview} title={cut ? "The start of the payload" : undefined}>
      {(form !== "text" || !text) && <span className={classes.tag}>{text ? form : "empty"}</span>}
      {text}
      {cut && "…"}
    </span>
  );
}
