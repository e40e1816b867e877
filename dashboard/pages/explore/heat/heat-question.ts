import type { ChartQuestion } from "../../../../shared/explore/question.ts";
import { type HeatQuestion, type Measure, measures } from "../../../../shared/heat/sql.ts";
import type { Subjects } from "../../../../shared/heat/subjects.ts";
import type { AddressChange } from "../../../ui/address-state.ts";
import { chartParameters, questionIn } from "../explore-address.ts";

/** The chart subject that has the same filters as this heat map. Positions, like frames, have only their session's. */
export const chartSubjectOf = (measure: Measure, subject: string): Pick<ChartQuestion, "event" | "frames"> =>
  measure === "events" ? { event: subject || undefined } : { frames: "fps" };

export const namesFor = (measure: Measure, { events, labels }: Subjects): string[] =>
  measure === "events" ? events : labels;

/** Reads the question from the address, or returns why it cannot. The subject is empty if there is nothing to map. */
export function heatQuestionIn(address: URLSearchParams, game: string, subjects: Subjects): HeatQuestion | string {
  const usual = subjects.events.length === 0 && subjects.labels.length > 0 && !address.has("event") ? "time" : "events";
  const measure = measures.find((name) => name === address.get("measure")) ?? usual;
  const subject = address.get(measure === "events" ? "event" : "label") ?? namesFor(measure, subjects)[0] ?? "";
  const asChart = new URLSearchParams(address);
  asChart.delete("event");
  if (measure !== "events") asChart.set("frames", "fps");
  const chart = questionIn(asChart, game);
  if (typeof chart === "string") return chart;
  const { where, lastMs, from, to } = chart;
  const [key, value] = [address.get("while"), address.get("is")];
  const during = key !== null && value !== null ? { key, value } : undefined;
  return { game, measure, subject, where, lastMs, from, to, during, zoneMs: -60_000 * new Date().getTimezoneOffset() };
}

export function heatParameters({
  game,
  measure,
  subject,
  where,
  lastMs,
  from,
  to,
  during,
}: HeatQuestion): AddressChange {
  const [event, label] = measure === "events" ? [subject] : [undefined, subject];
  const filters = chartParameters({ game, event, where, lastMs, from, to });
  return { ...filters, measure, label, while: during?.key, is: during?.value };
}
