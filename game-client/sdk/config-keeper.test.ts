import { expect, test } from "vitest";
import { z } from "zod";
import { ConfigKeeper } from "./config-keeper.ts";
import { GameChannel } from "./game-channel.ts";

const schema = z.object({ gravity: z.number().min(0).max(30).default(9.8), theme: z.string().default("dark") });
type Config = z.output<typeof schema>;

const settled = () => new Promise((resolve) => setImmediate(resolve));

async function setUp(onConfig: (config: Config) => unknown = () => {}, stored?: string) {
  const seen = { gravities: [] as number[], reports: [] as object[], problems: [] as string[], stored };
  const channel = new GameChannel(undefined, (problem) => seen.problems.push(problem));
  channel.post = (order) => void ("json" in order && seen.reports.push(JSON.parse(order.json)));
  const memory = { read: () => seen.stored, write: (text: string) => Object.assign(seen, { stored: text }) };
  const handler = (config: Config): unknown => {
    seen.gravities.push(config.gravity);
    return onConfig(config);
  };
  const keeper = new ConfigKeeper({ config: schema, onConfig: handler }, channel, memory);
  keeper.start();
  await settled();
  return { keeper, seen };
}

test("a document with one forbidden value changes nothing, and the report names the field", async () => {
  const { keeper, seen } = await setUp();
  keeper.receive({ rev: "a", values: { theme: "light", gravity: 99 } });
  expect(seen.gravities).toEqual([9.8]);
  expect(seen.stored).toBeUndefined();
  expect(seen.reports.at(-1)).toEqual({
    rev: "a",
    status: "rejected",
    error: expect.stringMatching(/^gravity: .*30/),
    values: { gravity: 9.8, theme: "dark" },
  });
});

test("a handler that throws is given the config in force again", async () => {
  const { keeper, seen } = await setUp(({ gravity }) => {
    if (gravity === 2) throw new Error("Not in this level");
  });
  keeper.receive({ rev: "a", values: { gravity: 1 } });
  keeper.receive({ rev: "b", values: { gravity: 2 } });
  keeper.receive({ rev: "b", values: { gravity: 2 } });
  expect(seen.gravities).toEqual([9.8, 1, 2, 1]);
  expect(seen.reports.at(-1)).toMatchObject({ rev: "b", error: "Not in this level", values: { gravity: 1 } });
});

test("a promise is pending until it settles, and the last document wins in whatever order they do", async () => {
  const resolvers = new Map<number, (value?: unknown) => void>();
  const { keeper, seen } = await setUp(({ gravity }) => new Promise((resolve) => resolvers.set(gravity, resolve)));
  for (const gravity of [1, 2, 3]) keeper.receive({ rev: `r${gravity}`, values: { gravity } });
  expect(seen.reports.at(-1)).toMatchObject({ rev: "r3", status: "pending", values: { gravity: 9.8 } });

  resolvers.get(1)?.();
  await settled();
  expect(seen.reports.at(-1)).toMatchObject({ rev: "r3", status: "pending", values: { gravity: 1 } });
  resolvers.get(3)?.();
  resolvers.get(2)?.();
  await settled();
  expect(seen.reports.at(-1)).toMatchObject({ rev: "r3", status: "applied", values: { gravity: 3 } });
  expect(keeper.values.gravity).toBe(3);
});

test("the next run starts from the last good document, and fills in its own defaults", async () => {
  const first = await setUp();
  first.keeper.receive({ rev: "good", values: { gravity: 3.7 } });
  first.keeper.receive({ rev: "bad", values: { gravity: -1 } });
  const { seen } = await setUp(undefined, first.seen.stored);
  expect(seen.gravities).toEqual([3.7]);
  expect(seen.reports).toEqual([{ rev: "good", status: "applied", values: { gravity: 3.7, theme: "dark" } }]);
});

test.each(['{"rev":"old","values":{"gravity":50}}', '{"rev":'])("stored %s gives way to the defaults", async (text) => {
  const { seen } = await setUp(undefined, text);
  expect(seen.reports).toEqual([{ status: "applied", values: { gravity: 9.8, theme: "dark" } }]);
  expect(seen.problems).toEqual([expect.stringContaining("last good config cannot be used")]);
});
