import type { Message } from "../../../shared/protocol/message.ts";
import { hexField, qosField, retainField, utf8Field } from "./fields.ts";
import { byLine, isBlank } from "./lines.ts";
import { type FormatReader, RecordError } from "./reading.ts";
import { unixSecondsField } from "./times.ts";

function messageOf(line: string): Message {
  const [time = "", qos = "", retain = "", ...rest] = line.split("\t");
  if (rest.length === 0) throw new RecordError("it does not have the fields %U, %q, %r, %t and %x between tabs");
  // A topic may hold tabs, and an editor strips the one before an empty payload.
  const hex = rest.length > 1 ? (rest.pop() ?? "") : "";
  return {
    time: unixSecondsField(time),
    topic: utf8Field(rest.join("\t")),
    qos: qosField(qos),
    retain: retainField(retain),
    payload: hexField(hex.trim()),
  };
}

/** The output of `mosquitto_sub -F '%U\t%q\t%r\t%t\t%x'`. */
export const readMosquittoHex: FormatReader = (chunks, reading) =>
  byLine(chunks, reading, (line, isLast) => {
    if (isBlank(line)) return;
    // Hex that is cut between two bytes looks whole, so only the line end tells.
    if (isLast && !line.endsWith("\r")) reading.cut("has no line end and so may be cut off; if it is whole, add one");
    else reading.record(() => messageOf(line.replace(/\r+$/, "")));
  });
