/** How a tester opens the box for a bug report. Give a key, a button or both. */
export interface ReportControlOptions {
  /** The key that opens the box, as `KeyboardEvent.key` or `.code` names it, such as "F8". */
  key?: string;
  /** Shows a small button in a corner of the page. */
  button?: boolean;
}

/** A report whose moment is fixed, and whose note is still being typed. */
export interface BegunReport {
  /** Sends the report, and returns its link. */
  send(note: string): string;
  isOnline(): boolean;
}

/** Adds the key and the button to the page. Returns the function that takes them away. */
export type AddReportControls = (options: ReportControlOptions, begin: () => BegunReport) => () => void;
