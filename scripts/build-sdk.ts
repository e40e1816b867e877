import { execFile } from "node:child_process";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { type BuildOptions, build } from "esbuild";
import { shakeZod } from "./shake-zod.ts";

const SOURCE = "game-client/sdk";
const OUT = "dist/sdk";

async function buildForBrowsers(): Promise<void> {
  const common: BuildOptions = { bundle: true, target: "es2022", logLevel: "warning", plugins: [shakeZod] };
  const worker = await build({
    ...common,
    entryPoints: [`${SOURCE}/browser/uplink.worker.ts`],
    // Under a strict content security policy, zod's probe for `eval` would be reported as a violation.
    banner: { js: "globalThis.__zod_globalConfig={jitless:true};" },
    minify: true,
    write: false,
  });
  const page: BuildOptions = {
    ...common,
    entryPoints: [`${SOURCE}/browser.ts`],
    define: { UPLINK_WORKER_SOURCE: JSON.stringify(worker.outputFiles?.[0]?.text) },
  };
  await build({ ...page, format: "esm", outfile: `${OUT}/browser.js` });
  await build({ ...page, format: "iife", globalName: "Playtwin", minify: true, outfile: `${OUT}/playtwin.js` });
}

const buildForNode = (): Promise<unknown> =>
  build({
    entryPoints: [`${SOURCE}/index.ts`],
    outfile: `${OUT}/node.js`,
    bundle: true,
    format: "esm",
    platform: "node",
    target: "node20",
    packages: "external",
    logLevel: "warning",
  });

function buildTypes(): Promise<unknown> {
  const tsc = join(dirname(createRequire(import.meta.url).resolve("typescript/package.json")), "bin/tsc");
  return promisify(execFile)(process.execPath, [tsc, "-p", `${SOURCE}/tsconfig.types.json`]);
}

export async function buildSdk(): Promise<void> {
  await Promise.all([buildForBrowsers(), buildForNode(), buildTypes()]);
}
