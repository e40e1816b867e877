// These tests are only type-checked, and never run.
import { expectTypeOf } from "vitest";
import { z } from "zod";
import { connect } from "../index.ts";

const zod = z.object({ theme: z.enum(["dark", "light"]).default("dark") });
const required = { url: "", game: "" };
const twin = connect({
  ...required,
  config: { gravity: 9.8, god: false, sun: { name: "x" } },
  onConfig: (config) => expectTypeOf(config.god).toEqualTypeOf<boolean>(),
  commands: {
    spawn: { args: { count: 1 }, run: (args) => expectTypeOf(args).toEqualTypeOf<{ count: number }>() },
    say: {
      args: z.object({ text: z.string() }),
      run: (args) => expectTypeOf(args).toEqualTypeOf<{ text: string }>(),
    },
  },
});
expectTypeOf(twin.config).toEqualTypeOf<{ gravity: number; god: boolean; sun: { name: string } }>();
const config = { type: "object", properties: { gravity: { type: "number", default: 9.8 } } };
expectTypeOf(connect({ ...required, config }).config).toEqualTypeOf<{ gravity: number }>();
expectTypeOf(connect({ ...required, config: zod }).config).toEqualTypeOf<z.output<typeof zod>>();
