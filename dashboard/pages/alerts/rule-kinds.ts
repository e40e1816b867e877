import { putAlert, type When } from "../../../shared/api/alerts.ts";

/** Each kind of rule as the form offers it. */
export const KINDS: Record<When, [label: string, hint: string]> = {
  offline: [
    "A device is offline",
    "It lost power or its connection. A closed tab, or one in the background, does not count.",
  ],
  frozen: ["A device is frozen", "It is connected, and has stopped drawing frames."],
  lowFps: ["A low frame rate", "The median of a device's last 5 seconds."],
  errorRate: ["An error rate", "Events of level error, on all the devices together."],
  errorGroup: ["A new or returning error", "Its group begins after this rule, or is back after it was resolved."],
  query: ["A query past a threshold", "The first value of an SQL query."],
  configRejected: ["A rejected config", "A connected device refuses its config."],
  rolledBack: ["A rollout backed out", "The console found harm, and rolled it back."],
  storeNearCap: ["The store is near its cap", "It is 70% full, or the disk is full."],
  upstreamDown: ["The upstream link is down", "No device can be judged meanwhile."],
};

/** The label of each number, and the factor from the form's unit to the rule's. */
export const NUMBERS = {
  fps: ["Under, in frames a second", 1],
  errors: ["More errors than", 1],
  windowMs: ["Within, in seconds", 1000],
  threshold: ["Threshold", 1],
  everyMs: ["Ask every, in seconds", 1000],
  forMs: ["For at least, in seconds", 1000],
} as const;

export const SWITCHES = {
  goodbyes: "Also when the game is closed or in the background",
  below: "Fire under the threshold, and not over it",
};

const schemaOf = (when: When) => putAlert.body.options.find(({ shape }) => shape.when.value === when);

/** Whether a kind of rule has a field. A rollback happens in an instant, so it has no `forMs`. */
export const hasField = (when: When, field: string): boolean =>
  field in (schemaOf(when)?.shape ?? {}) && !(when === "rolledBack" && field === "forMs");

export const defaultsOf = (when: When): Record<string, unknown> =>
  putAlert.body.parse({
    when,
    ...(hasField(when, "game") && { game: "any" }),
    ...(hasField(when, "sql") && { sql: "SELECT count(*) FROM events WHERE level = 'warn'" }),
  });
