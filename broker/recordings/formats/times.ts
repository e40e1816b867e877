import { hintFlags } from "../../../shared/api/recordings.ts";
import { FileError, RecordError } from "./reading.ts";

const MINUTE_MS = 60_000;
const DAY_MS = 24 * 60 * MINUTE_MS;
// mosquitto_sub 2.0 puts a Z before the offset of its local time, and MQTTX a colon before the milliseconds.
const DATE_TIME = /^(\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d)(?:[.,:](\d+))?(Z?)(?:([+-]\d\d):?(\d\d))?$/;
const UTC_MILLISECONDS = /^.{19}\.\d{3}Z$/;

const fractionMs = (digits = "0"): number =>
  digits.length === 3 ? Number(digits) : (Number(digits) * 1000) / 10 ** digits.length;

/** Such as 1798901466.405001602, in milliseconds. */
export function unixSecondsField(text: string): number {
  const [, seconds, fraction] = /^(\d{1,10})(?:[.,](\d+))?$/.exec(text.trim()) ?? [];
  if (seconds === undefined) throw new RecordError("its time is not in Unix seconds");
  return Number(seconds) * 1000 + fractionMs(fraction);
}

/** A time as whole milliseconds and the nanoseconds after them, which is finer than the time's own precision. */
export function splitTime(timeMs: number): [ms: number, ns: number] {
  const ms = Math.floor(timeMs);
  return [ms, Math.min(999_999, Math.round((timeMs - ms) * 1e6))];
}

/** ISO 8601 in UTC, with as many digits as it takes to read back the same number. */
export function formatTime(timeMs: number): string {
  const [ms, ns] = splitTime(timeMs);
  const text = new Date(ms).toISOString();
  return ns === 0 ? text : `${text.slice(0, -1)}${String(ns).padStart(6, "0")}Z`;
}

/** NaN for a day that its month does not have, which `Date.parse` would move into the next. */
function wallTime(second: string): number {
  const ms = Date.parse(`${second.replace(" ", "T")}Z`);
  return new Date(ms).getUTCDate() === Number(second.slice(8, 10)) ? ms : Number.NaN;
}

/** Builds the reader of one file's dates. Those without an offset are in `timeZone`. */
export function dateReader(timeZone?: string): (text: string) => number {
  let fromLocal: ((wallMs: number) => number) | undefined;
  let last = { second: "", ms: Number.NaN };
  return (text) => {
    // Parsing a date costs as much as all the rest of a message, and neighbours share their second.
    const sameSecond = text.slice(0, 19) === last.second && !Number.isNaN(last.ms);
    if (sameSecond && UTC_MILLISECONDS.test(text)) return last.ms + Number(text.slice(20, 23));
    const [, second = "", fraction, utc, hours, minutes] = DATE_TIME.exec(text.trim()) ?? [];
    if (second !== last.second) last = { second, ms: wallTime(second) };
    const wallMs = last.ms + fractionMs(fraction);
    if (Number.isNaN(wallMs)) throw new RecordError("its time is not of the form 2027-01-02T15:51:06.405Z");
    if (hours) return wallMs - (Number(hours) * 60 + Number(`${hours[0]}${minutes}`)) * MINUTE_MS;
    if (utc) return wallMs;
    fromLocal ??= localTimeReader(timeZone, text);
    return fromLocal(wallMs);
  };
}

function localTimeReader(timeZone: string | undefined, sample: string): (wallMs: number) => number {
  const remedy = `Give the zone in which it was recorded, such as ${hintFlags.timeZone} Europe/Berlin or UTC.`;
  if (!timeZone) throw new FileError(`The file has local times with no zone, such as "${sample}". ${remedy}`);
  let format: Intl.DateTimeFormat;
  try {
    format = new Intl.DateTimeFormat("sv", { timeZone, dateStyle: "short", timeStyle: "medium" });
  } catch {
    throw new FileError(`"${timeZone}" is no time zone. ${remedy}`);
  }
  const offsetAt = (time: number): number => wallTime(format.format(time)) - time;
  let minute = Number.NaN;
  let offsets: number[] = [];
  let previous = -Infinity;
  return (wallMs) => {
    if (wallMs - (wallMs % MINUTE_MS) !== minute) {
      minute = wallMs - (wallMs % MINUTE_MS);
      const near = [offsetAt(minute - DAY_MS), offsetAt(minute + DAY_MS)];
      const valid = near.filter((offset) => offsetAt(minute - offset) === offset);
      offsets = valid.length > 0 ? valid : near;
    }
    // An hour comes twice when summer time ends. The file's order tells which one is meant.
    const times = offsets.map((offset) => wallMs - offset);
    previous = times.find((time) => time >= previous - MINUTE_MS) ?? Math.min(...times);
    return previous;
  };
}
