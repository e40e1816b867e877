import { diffValues, formatPath, formatValue } from "../config/values.ts";
import type { JsonObject } from "../protocol/fields.ts";
import type { Entry } from "../timeline/entry.ts";
import { type Span, spanOf } from "./span.ts";

/** A stretch in which one config was in force. */
export interface ConfigSpan extends Span {
  rev?: string;
  /** What differs from the config before, in words. Absent for the one that the session began with. */
  change?: string;
}

const describeChange = (before: JsonObject, after: JsonObject): string =>
  diffValues(before, after)
    .map((change) => `${formatPath(change.path)} ${formatValue(change.before)} → ${formatValue(change.after)}`)
    .join(", ");

/** The configs of a session, from its reports in order. A pending or rejected one leaves the last in force. */
export function configSpans(reports: readonly Entry<"reported">[]): ConfigSpan[] {
  const spans: ConfigSpan[] = [];
  let values: JsonObject = {};
  for (const { t, value } of reports) {
    if ((value.status ?? "applied") !== "applied") continue;
    const last = spans.at(-1);
    const changed = describeChange(values, value.values ?? values);
    values = value.values ?? values;
    if (last && last.rev === value.rev && !changed) continue;
    if (last) last.to = t;
    const first = !last && t < 1000;
    spans.push({
      ...spanOf({ from: t }),
      rev: value.rev,
      change: first ? undefined : changed || `revision ${value.rev}`,
    });
  }
  return spans;
}
