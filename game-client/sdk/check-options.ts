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

/** The options of the game's thread, which is kept free of zod. The uplink checks its own. */
const rules: Partial<Record<keyof ConnectOptions, Rule>> = {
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

/** The first fault, and the options without those that are wrong or null, so that the game can run on the rest. */
export function checkOptions<Options extends object>(given: Options): { options: Options; fault?: string } {
  const options: Record<string, unknown> = {};
  const faults: string[] = [];
  for (const name in given) if (given[name] !== null) options[name] = given[name];
  for (const name of ["url", "game"]) {
    if (options[name] === undefined) faults.push(`option ${name}: is required, as in ${EXAMPLE}`);
  }
  for (const [name, [mustBe, holds]] of Object.entries(rules)) {
    if (options[name] === undefined || holds(options[name])) continue;
    faults.push(`option ${name}: must be ${mustBe}`);
    options[name] = undefined;
  }
  return { options: options as Options, fault: faults[0] };
}
