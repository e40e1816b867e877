// Builds dist/. With names (sdk, node, dashboard, games) it builds only those parts.
import { readdirSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { build as bundle } from "esbuild";
import { build as buildSite } from "vite";
import manifest from "../package.json" with { type: "json" };
import { buildSdk } from "./build-sdk.ts";
import { shakeZod } from "./shake-zod.ts";

async function buildNode(): Promise<void> {
  const workers = readdirSync("broker", { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(".worker.ts"))
    .map((file) => ({ in: join("broker", file), out: basename(file, ".ts") }));
  rmSync("dist/node", { recursive: true, force: true });
  await bundle({
    entryPoints: [{ in: "cli/playtwin.ts", out: "playtwin" }, ...workers],
    outdir: "dist/node",
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20",
    // Every command needs zod, which loads several times as fast in one piece as in its own ninety files.
    external: ["playtwin/sdk", ...Object.keys(manifest.dependencies).filter((name) => name !== "zod")],
    plugins: [shakeZod],
    logLevel: "warning",
  });
}

// The games and the bots import the built SDK, as a user's game does, so it comes first.
const parts: Record<string, () => Promise<unknown>> = {
  sdk: buildSdk,
  node: buildNode,
  dashboard: () => buildSite({ configFile: "dashboard/vite.config.ts", logLevel: "warn" }),
  games: () => buildSite({ configFile: "game-client/vite.config.ts", logLevel: "warn" }),
};

const wanted = process.argv.slice(2);
for (const [name, build] of Object.entries(parts)) {
  if (wanted.length === 0 || wanted.includes(name)) await build();
}
