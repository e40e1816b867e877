import { existsSync, readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

// These go through package.json's `imports`, so they hold wherever the calling code runs from.
const require = createRequire(import.meta.url);

export const { version }: { version: string } = require("#package");

export const distPath = (path: string): string => join(dirname(require.resolve("#package")), "dist", path);

/** The built file of `NAME.worker.ts`. */
export const workerFile = (name: string): string => distPath(`node/${name}.worker.js`);

/** The ids of the games that were built into the package. */
export function bundledGames(): string[] {
  const play = distPath("web/play");
  return existsSync(play) ? readdirSync(play).filter((game) => existsSync(join(play, game, "index.html"))) : [];
}
