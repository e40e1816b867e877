// Builds dist/. With names (sdk, node, dashboard, games) it builds only those parts.
import { readdirSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { type BuildOptions, build as bundle } from "esbuild";
import { build as buildSite } from "vite";
import { buildSdk } from "./build-sdk.ts";
import { dropDebug } from "./drop-debug.ts";
import { packSdk } from "./pack-sdk.ts";
import { precompress } from "./precompress.ts";
import { shakeZod } from "./shake-zod.ts";

/** Libraries load several times as fast in one piece. These stay apart, since they look for files of their own, or are seldom needed. */
const APART = [
  "playtwin/sdk",
  "libsql",
  "@duckdb/node-api",
  "@foxglove/wasm-*",
  "@dimforge/rapier2d-*",
  "@lezer/javascript",
  "pino",
  "prom-client",
  "ws",
];

/** A request waits while these processes start, so each is one file. */
const WHOLE = ["export.worker", "decoder.worker"];
const DRIVER = { in: "conformance/drivers/javascript.ts", out: "javascript-driver" };

async function buildNode(): Promise<void> {
  const workers = readdirSync("broker", { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(".worker.ts"))
    .map((file) => ({ in: join("broker", file), out: basename(file, ".ts") }));
  rmSync("dist/node", { recursive: true, force: true });
  const options: BuildOptions = {
    outdir: "dist/node",
    bundle: true,
    format: "esm",
    platform: "node",
    target: "node20",
    external: APART,
    // The CommonJS packages among them require Node's own modules.
    banner: { js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
    plugins: [shakeZod, dropDebug],
    logLevel: "warning",
  };
  const shared = [{ in: "cli/playtwin.ts", out: "playtwin" }, ...workers.filter(({ out }) => !WHOLE.includes(out))];
  await Promise.all([
    bundle({ ...options, entryPoints: shared, splitting: true }),
    bundle({ ...options, entryPoints: workers.filter(({ out }) => WHOLE.includes(out)) }),
    // It starts once for each case, so even MQTT.js is in its one file.
    bundle({ ...options, entryPoints: [DRIVER], external: [], minify: true }),
    bundle({
      entryPoints: ["cli/demo/coach.ts"],
      outdir: "dist/node",
      format: "esm",
      minify: true,
      sourcemap: "external",
    }),
  ]);
}

async function buildPages(source: string, output: string): Promise<void> {
  await buildSite({ configFile: `${source}/vite.config.ts`, logLevel: "warn" });
  precompress(output);
}

// The games and the bots import the built SDK, as a user's game does, so it comes first.
const parts: Record<string, () => Promise<unknown>> = {
  sdk: () =>
    buildSdk()
      .then(packSdk)
      .then(() => precompress("dist/sdk")),
  node: buildNode,
  dashboard: () => buildPages("dashboard", "dist/web/dashboard"),
  games: () => buildPages("game-client", "dist/web/play"),
};

const wanted = process.argv.slice(2);
for (const [name, build] of Object.entries(parts)) {
  if (wanted.length === 0 || wanted.includes(name)) await build();
}
