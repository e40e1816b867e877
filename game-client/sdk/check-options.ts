import type { Commands } from "./commands.ts";
import { messageOf } from "./names.ts";
import type { CommandOptions, ConnectOptions, Schema, Values } from "./options.ts";
import { onlyDefaults, readSchema } from "./schemas/read-schema.ts";

const EXAMPLE = 'connect({ url: "ws://127.0.0.1:4800/mqtt", game: "my-game" })';

type Rule = [mustBe: string, holds: (value: unknown) => boolean];

const isFunction = (value: unknown): boolean => typeof value === "function";
const isCommand = (value: unknown): boolean => isFunction(Object(value).run);
const aFunction: Rule = ["a function", isFunction];

/**
 * Checked by hand, to keep zod off the game's thread. `null` means that any value will do, or that the uplink checks
 * it.
 */
const rules: Record<keyof ConnectOptions, Rule | null> = {
  ...{ url: null, game: null, device: null, build: null, platform: null, tags: null, token: null, maxQos: null },
  ...{ storage: null, maxOutboxBytes: null, heartbeatMs: null, reconnectMs: null, quanta: null },
  ...{ autoProfile: null, sampleStacks: null, captureErrors: null, captureConsole: null },
  config: null,
  commands: [
    "commands by name, each with `run`, such as { restart: { run: () => game.restart() } }",
    (commands) => typeof commands === "object" && Object.values(commands ?? {}).every(isCommand),
  ],
  report: [
    'a key, a button or both, such as { key: "F8", button: true }',
    (report) => (Object(report).key ? typeof Object(report).key === "string" : "button" in Object(report)),
  ],
  dashboardUrl: ['an address such as "https://twin.example"', (url) => /^https?:\/\/[^\s?#]+$/.test(String(url))],
  onConfig: aFunction,
  onConnection: aFunction,
  onProblem: aFunction,
  now: aFunction,
  profileBatchMs: ["a number of milliseconds above 0", (ms) => Number.isFinite(ms) && Number(ms) > 0],
};

interface Checked<Config, Args> {
  /** The options without those that are wrong or null, so that the game can run on the rest. */
  options: Omit<ConnectOptions<Config, Args>, "config"> & { config?: Schema<Values<Config>> };
  commands: Commands;
  /** The first mistake that keeps the twin from starting. */
  fault?: string;
  /** A warning that lists unknown option names. The twin starts all the same. */
  unknown?: string;
}

export function checkOptions<Config, Args>(given: ConnectOptions<Config, Args>): Checked<Config, Args> {
  const options: Record<string, unknown> = {};
  const faults: string[] = [];
  for (const name in given) {
    const value: unknown = Reflect.get(Object(given), name);
    if (value !== null) options[name] = value;
  }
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
  const read = (name: string, fields: unknown): Schema | undefined => {
    try {
      return fields === undefined ? undefined : readSchema(fields);
    } catch (error) {
      faults.push(`option ${name}: ${messageOf(error)}`);
      return onlyDefaults(fields);
    }
  };
  options.config = read("config", options.config);
  const commands: Commands = new Map(
    Object.entries((options.commands ?? {}) as Record<string, CommandOptions>).map(([name, command]) => {
      const args = read(`commands.${name}.args`, command.args || undefined);
      return [name, { description: command.description, args, run: (values) => command.run(values) }];
    }),
  );
  const strangers = faults.length > 0 ? [] : Object.keys(options).filter((name) => !Object.hasOwn(rules, name));
  const unknown = `connect() has no option ${strangers.join(" or ")}. It has: ${Object.keys(rules).join(", ")}.`;
  const checked = options as Checked<Config, Args>["options"];
  return { options: checked, commands, fault: faults[0], unknown: strangers.length > 0 ? unknown : undefined };
}
