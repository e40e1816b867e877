// Installs the dependencies if they are missing or older than the lock file, and builds.
// Plain JavaScript, because it runs before anything is installed.
import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";

const changedAt = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const installed = changedAt("node_modules/.package-lock.json") >= changedAt("package-lock.json");

// `npm ci` builds too, through the `prepare` script.
const command = installed ? "npm run --silent build" : "npm ci --include=dev";
process.exit(spawnSync(command, { shell: true, stdio: "inherit" }).status ?? 1);
