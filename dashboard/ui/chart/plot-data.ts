import type { Span } from "../../data/span.ts";

export interface Place {
  /** On an axis of categories, its index. */
  x: number;
  /** What the axis says, if it is one of categories. */
  tick?: string;
  label: string;
  /** One value for each series. `null` breaks its line, and `undefined` lets the line pass by. */
  values: (number | null | undefined)[];
  /** For each series, what a tooltip adds to its value. */
  notes?: (string | undefined)[];
}

export interface PlotData {
  title: string;
  form: "line" | "bar" | "points";
  /** `clock` is in Unix milliseconds, and `session` in session milliseconds. Bars need `category`. */
  axis: "clock" | "session" | "number" | "category";
  /** True if the categories are names. Each then needs its label, since its neighbours do not imply it. */
  isNamed?: boolean;
  /** In order of `x`. */
  places: Place[];
  /** Of an axis of time, if not from the first place to the last. */
  span?: Span;
  series: string[];
  unit?: string;
  fromZero: boolean;
}
