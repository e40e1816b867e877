import { readFile } from "node:fs/promises";
import type { Plugin } from "esbuild";

/** esbuild cannot shake a namespace that a module exports again, so `{ z }` would bring all of zod and its locales. */
export const shakeZod: Plugin = {
  name: "shake-zod",
  setup: (builder) =>
    builder.onLoad({ filter: /\.ts$/ }, async ({ path }) => ({
      contents: (await readFile(path, "utf8")).replace('import { z } from "zod"', 'import * as z from "zod"'),
      loader: "ts",
    })),
};
