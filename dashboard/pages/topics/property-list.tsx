import type { ReactNode } from "react";
import type { Inspected } from "../../../shared/api/topics.ts";
import { formatCount } from "../../ui/format.ts";
import { hexOfBase64 } from "./hex.ts";
import { changeSigns, diffLines, type PayloadLine } from "./payload-lines.ts";
import classes from "./topics.module.css";

/** A line for each property. A user property's `key` differs from that of a standard property of the same name. */
function linesOf({ properties = {} }: Inspected): PayloadLine[] {
  const { payloadFormatIndicator: isText, messageExpiryInterval: seconds, correlationDataBase64: base64 } = properties;
  const standard = Object.entries({
    "Content type": properties.contentType,
    "Payload is": isText === undefined ? undefined : isText ? "UTF-8 text" : "bytes",
    "Expires after": seconds === undefined ? undefined : `${formatCount(seconds)} s`,
    "Response topic": properties.responseTopic,
    "Correlation data": properties.correlationData,
    "Correlation data (hex)": base64 && hexOfBase64(base64),
  });
  return [
    ...standard.flatMap(([text, value]) => (value === undefined ? [] : [{ text, key: text, value }])),
    ...(properties.userProperties ?? []).map(([text, value]) => ({ text, key: `user ${text}`, value })),
  ];
}

const MAX_ROWS = 500;

/** A message's MQTT 5 properties. With `previous`, their changes are marked. */
export function PropertyList({ message, previous }: { message: Inspected; previous?: Inspected }): ReactNode {
  const own = linesOf(message);
  const lines = (previous && diffLines(linesOf(previous), own)) ?? own;
  if (lines.length === 0) return null;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    <section className={classes.properties} aria-label="Properties" tabIndex={0}>
      <dl>
        {lines.slice(0, MAX_ROWS).map(({ text, key, value, change }, i) => (
          <div key={i} data-change={change} data-sign={change && changeSigns[change]}>
            <dt>
              {key !== text && <span className={classes.tag}>user</span>}
              <bdi>{text}</bdi>
            </dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      {lines.length > MAX_ROWS && <p>And {formatCount(lines.length - MAX_ROWS)} more, which an export has.</p>}
    </section>
  );
}
