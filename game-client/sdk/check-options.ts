import type { ConnectOptions } from "./options.ts";

const EXAMPLE = 'connect({ url: "ws://127.0.0.1:4800/mqtt", game: "my-game" })';

type Rule = [mustBe: string, holds: (value: unknown) => boolean];

const isFunction = (value: unknown): boolean => typeof value === "function";
const isSchema = (value: unknown): boolean => isFunction(Object(value)["~standard"]?.validate);
const isCommand = (value: unknown): boolean => {
  const { run, args } = Object(value);
  return isFunction(run) && (!args || isSchema(args));
};
const aFunction: Rule = ["a function", isFunction];

/** The game's thread is kept free of zod. An option without a rule here takes any value, or the uplink checks it. */
const rules: Record<keyof ConnectOptions, Rule | null> = {
  ...{ url: null, game: null, device: null, build: null, platform: null, tags: null, token: null, maxQos: null },
  ...{ storage: null, maxOutboxBytes: null, heartbeatMs: null, reconnectMs: null, quanta: null },
  ...{ autoProfile: null, captureErrors: null },
  config: ["a schema, such as z.object({ gravity: z.number().default(9.8) })", isSchema],
  commands: [
    "commands by name, each with `run` and any `args` as a schema, such as { restart: { run: () => game.restart() } }",
    (commands) => typeof commands === "object" && Object.values(commands ?? {}).every(isCommand),
  ],
  onConfig: aFunction,
  onConnection: aFunction,
  onProblem: aFunction,
  now: aFunction,
  profileBatchMs: ["a number of milliseconds above 0", (ms) => Number.isFinite(ms) && Number(ms) > 0],
};

interface Checked<Options> {
  /** Without those that are wrong or null, so that the game can run on the rest. */
  options: Options;
  /** The first that keeps the twin from starting. */
  fault?: string;
  /** Says which names are no options. The twin starts all the same. */
  unknown?: string;
}

export function checkOptions<Options extends object>(given: Options): Checked<Options> {
  const options: Record<string, unknown> = {};
  const faults: string[] = [];
  for (const name in given) if (given[name] !== null) options[name] = given[name];
  for (const name of ["url", "game"]) {
    if (options[name] === undefined) faults.push(`option ${name}: is required, as in ${EXAMPLE}`);
  }
  for (const [name, rule] of Object.entries(rules)) {
    if (!rule || options[name] === undefined) continue;
    const [mustBe, holds] = rule;
    if (holds(options[name])) continue;
    faults.push(`option ${name}: must be ${mustBe}`);
    options[name] = undefined;
  }
  const strangers = faults.length > 0 ? [] : Object.keys(options).filter((name) => !Object.hasOwn(rules, name));
  const unknown = `connect() has no option ${strangers.join(" or ")}. It has: ${Object.keys(rules).join(", ")}.`;
  return { options: options as Options, fault: faults[0], unknown: strangers.length > 0 ? unknown : undefined };
}
