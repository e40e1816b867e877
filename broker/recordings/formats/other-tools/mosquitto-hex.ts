import type { Message } from "../../../../shared/protocol/message.ts";
import { hexField, qosField, retainField, utf8Field } from "../fields.ts";
import { byLine, isBlank } from "../lines.ts";
import { type FormatReader, RecordError } from "../reading.ts";
import { unixSecondsField } from "../times.ts";

function messageOf(line: string): Message {
  // An editor strips the tab before an empty payload.
  const [time = "", qos = "", retain = "", topic, hex = "", ...extra] = line.split("\t");
  if (topic === undefined || extra.some((cell) => cell !== "")) {
    throw new RecordError("it does not have the five fields %U, %q, %r, %t and %x between tabs");
  }
  return {
    time: unixSecondsField(time),
    topic: utf8Field(topic),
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
