import { z } from "zod";
import { nameSchema } from "../protocol/fields.ts";
import { idSchema } from "../protocol/topics.ts";
import { endpoint, okSchema } from "./endpoint.ts";

const DAY_MS = 86_400_000;

export const alertLimits = {
  maxRules: 100,
  maxForMs: 7 * DAY_MS,
  maxSilenceMs: 365 * DAY_MS,
  /** Of each rule. */
  keptNotices: 200,
  /** In a notice. Its `count` has them all. */
  namedDevices: 1000,
  detailedDevices: 20,
} as const;

const webhookFormats = ["default", "slack", "discord"] as const;
export type WebhookFormat = (typeof webhookFormats)[number];

const forMs = (byDefault: number) => z.number().min(0).max(alertLimits.maxForMs).default(byDefault);

const addressSchema = z.url({ protocol: /^https?$/, error: "must be an address that begins with https:// or http://" });

const common = {
  /** Without one, notices are only listed. */
  webhook: addressSchema.max(2048).optional(),
  /** Where the links of its notices lead. By default the address through which it was saved with a webhook. */
  dashboardUrl: addressSchema.max(200).optional(),
  /** By default it follows from the address. */
  format: z.enum(webhookFormats).optional(),
  /** How long the condition must hold. */
  forMs: forMs(0),
};
const ofGame = { ...common, game: idSchema };
const ofDevices = { ...ofGame, tag: nameSchema.optional() };

/** What a GET adds to a rule. They are ignored, so that an answer can be edited and put back. */
const readOnly = { name: z.unknown().optional(), state: z.unknown().optional(), status: z.unknown().optional() };

const rule = <const When extends string, Shape extends z.ZodRawShape>(when: When, shape: Shape) =>
  z.strictObject({ when: z.literal(when), ...shape, ...readOnly });

const ruleSchema = z.discriminatedUnion("when", [
  rule("offline", { ...ofDevices, forMs: forMs(60_000), goodbyes: z.boolean().default(false) }),
  rule("frozen", { ...ofDevices, forMs: forMs(10_000) }),
  rule("lowFps", { ...ofDevices, forMs: forMs(30_000), fps: z.number().positive().max(1000).default(30) }),
  rule("errorRate", {
    ...ofDevices,
    /** More `error` events than this within `windowMs`, on all devices together. */
    errors: z.int().min(0).default(10),
    windowMs: z.number().min(1000).max(3_600_000).default(60_000),
  }),
  rule("errorGroup", ofGame),
  rule("query", {
    ...common,
    /** One SELECT. Its first value is compared with `threshold`. */
    sql: z.string().min(1).max(10_000),
    threshold: z.number().default(0),
    /** It fires under the threshold, and not over it. */
    below: z.boolean().default(false),
    everyMs: z.number().min(1000).max(DAY_MS).default(5000),
  }),
  rule("configRejected", ofDevices),
  rule("rolledBack", { ...ofGame, forMs: z.literal(0).default(0) }),
  rule("storeNearCap", common),
  rule("upstreamDown", { ...common, forMs: forMs(60_000) }),
]);

type WithoutReadOnly<T> = T extends unknown ? Omit<T, keyof typeof readOnly> : never;
export type Rule = WithoutReadOnly<z.output<typeof ruleSchema>>;
export type When = Rule["when"];
export type RuleOf<W extends When> = Extract<Rule, { when: W }>;

const findingSchema = z.object({
  /** What is wrong, in words. It may hold a device's own text. */
  text: z.string(),
  device: z.string().optional(),
  /** The id of an error group. */
  group: z.string().optional(),
  /** The moment to look at. */
  session: z.string().optional(),
  t: z.number().optional(),
  /** In a notice: the page of its error group, or else of its twin just before that moment. */
  url: z.string().optional(),
});
export type Finding = z.output<typeof findingSchema>;

/** The body of a webhook in the default form. */
const noticeSchema = z.object({
  /** The same in every attempt to deliver it. */
  id: z.string(),
  alert: z.string(),
  when: z.string(),
  game: z.string().optional(),
  state: z.enum(["firing", "resolved"]),
  /** Those that began or ceased to meet the rule with this notice. */
  devices: z.array(z.string()),
  count: z.number(),
  /** How many devices, or other things, meet the rule after it. */
  firing: z.number(),
  text: z.string(),
  details: z.array(findingSchema),
  /** The rule's page. */
  url: z.string().optional(),
  /** Unix milliseconds. */
  time: z.number(),
  test: z.boolean().optional(),
});
export type Notice = z.output<typeof noticeSchema>;

const deliverySchema = z.object({
  /** `listed` is for a rule without a webhook. */
  state: z.enum(["waiting", "delivered", "failed", "silenced", "listed"]),
  attempts: z.number(),
  /** Why the last attempt failed. It never holds the address. */
  fault: z.string().optional(),
});
export type Delivery = z.output<typeof deliverySchema>;

const entrySchema = noticeSchema.extend({ delivery: deliverySchema });
export type HistoryEntry = z.output<typeof entrySchema>;

const standingSchema = z.object({
  name: z.string(),
  /** `pending`: the condition holds, but not yet for `forMs`. */
  state: z.enum(["ok", "pending", "firing"]),
  status: z.object({
    firing: z.number(),
    pending: z.number(),
    /** The first of those that fire. `since` is in Unix milliseconds. */
    details: z.array(findingSchema.extend({ since: z.number() })),
    /** Why it cannot judge just now. */
    waitsFor: z.string().optional(),
    /** Unix milliseconds. */
    silencedUntil: z.number().optional(),
    /** The form of its webhook, if it has one. */
    sends: z.enum(webhookFormats).optional(),
    /** Of its last notice. */
    delivery: deliverySchema.optional(),
  }),
});
export type Standing = z.output<typeof standingSchema>;
export type Alert = Rule & Standing;

const alertSchema: z.ZodType<Alert> = z.union(ruleSchema.options.map((one) => z.object(one.shape))).and(standingSchema);

const PATH = "/api/alerts/:name";

export const listAlerts = endpoint({
  method: "GET",
  path: "/api/alerts",
  summary: "The alert rules and their states, by name. Only an operator gets `webhook`",
  response: z.array(alertSchema),
});

export const getAlert = endpoint({
  method: "GET",
  path: PATH,
  summary: "One rule and its state. Only an operator gets `webhook`",
  response: alertSchema,
});

export const putAlert = endpoint({
  method: "PUT",
  path: PATH,
  summary: "Makes or replaces a rule",
  body: ruleSchema,
  response: alertSchema,
});

export const deleteAlert = endpoint({
  method: "DELETE",
  path: PATH,
  summary: "Deletes a rule with its history",
  response: okSchema,
});

export const getAlertHistory = endpoint({
  method: "GET",
  path: `${PATH}/history`,
  summary: "A rule's last notices and how their delivery went, newest first",
  response: z.array(entrySchema),
});

export const silenceAlert = endpoint({
  method: "POST",
  path: `${PATH}/silence`,
  summary: "Sends no notices of a rule for a time. 0 ends the silence",
  body: z.object({ forMs: z.number().min(0).max(alertLimits.maxSilenceMs) }),
  response: alertSchema,
});

export const testAlert = endpoint({
  method: "POST",
  path: `${PATH}/test`,
  summary: "Sends a test notice to a rule's webhook, once, and answers how that went",
  response: deliverySchema,
});
