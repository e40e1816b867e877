const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const significant = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const dateTime = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium", hourCycle: "h23" });

/** What stands for a value that was not measured. */
const ABSENT = "–";

export const formatCount = (count: number): string => whole.format(count);

/** Formats to three significant digits, or to the whole integer part if that is longer. */
export function formatNumber(value: number | undefined): string {
  if (value === undefined || !Number.isFinite(value)) return ABSENT;
  return (Math.abs(value) >= 100 ? whole : significant).format(value || 0);
}

export const formatMs = (ms: number | undefined): string => (Number.isFinite(ms) ? `${formatNumber(ms)} ms` : ABSENT);

export const plural = (count: number, noun: string): string => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;

export const shortened = (text: string, mostChars = 60): string =>
  text.length > mostChars ? `${text.slice(0, mostChars - 1)}…` : text;

/** In steps of 1,024, as the console's limits are. */
export function formatBytes(bytes: number): string {
  const units = ["B", "KB", "MB", "GB", "TB"];
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), units.length - 1);
  return `${formatNumber(bytes / 1024 ** power)} ${units[power]}`;
}

/** Such as "250 ms", "4.2 s", "3 min 5 s" and "2 h 10 min". */
export function formatDuration(ms: number): string {
  if (ms < 999.5) return formatMs(ms);
  if (ms < 59_950) return `${formatNumber(ms / 1000)} s`;
  const seconds = Math.round(ms / 1000);
  const pair = (large: number, largeUnit: string, small: number, smallUnit: string): string =>
    `${formatCount(Math.floor(large))} ${largeUnit}${Math.floor(small) ? ` ${Math.floor(small)} ${smallUnit}` : ""}`;
  if (seconds < 3600) return pair(seconds / 60, "min", seconds % 60, "s");
  if (seconds < 86_400) return pair(seconds / 3600, "h", (seconds / 60) % 60, "min");
  return pair(seconds / 86_400, "d", (seconds / 3600) % 24, "h");
}

/** A moment of a session, such as "1:05.250" or "2:00:03.000", with up to three decimals. */
export function formatSessionTime(t: number, decimals = 3): string {
  const ms = Math.floor(t);
  const pad = (value: number, digits = 2): string => String(Math.floor(value)).padStart(digits, "0");
  const hours = Math.floor(ms / 3_600_000);
  const minutes = Math.floor(ms / 60_000) % 60;
  const fraction = decimals > 0 ? `.${pad(ms % 1000, 3).slice(0, decimals)}` : "";
  return `${hours > 0 ? `${hours}:${pad(minutes)}` : minutes}:${pad((ms / 1000) % 60)}${fraction}`;
}

export function formatDateTime(unixMs: number): string {
  // A device's `t` can put a session's start outside the range of dates, where `format` throws.
  return Number.isNaN(new Date(unixMs).getTime()) ? ABSENT : dateTime.format(unixMs);
}

export function formatAgo(unixMs: number, now = Date.now()): string {
  const seconds = Math.floor((now - unixMs) / 1000);
  return seconds < 5
    ? "just now"
    : `${formatDuration(seconds * 1000)
        .split(" ", 2)
        .join(" ")} ago`;
}
