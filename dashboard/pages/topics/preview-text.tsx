import type { ReactNode } from "react";
import type { Preview } from "../../../shared/api/topics.ts";
import classes from "./topics.module.css";

/** A payload in one line. One that is cut, by the console or by the room, ends in an ellipsis. */
export function PreviewText({ preview: { text, form, cut } }: { preview: Preview }): ReactNode {
  return (
    <span className={classes.preview} title={cut ? "The start of the payload" : undefined}>
      {(form !== "text" || !text) && <span className={classes.tag}>{text ? form : "empty"}</span>}
      {text}
      {cut && "…"}
    </span>
  );
}
