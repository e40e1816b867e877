import { mkdir, open, readdir, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Command } from "commander";
import { writeBackup } from "../broker/store/backup-file.ts";
import { DATABASE_FILE } from "../broker/store/worker-protocol.ts";
import { getBackup } from "../shared/api/store.ts";
import { type ConsoleOptions, consoleApi, withConsole } from "./console-client.ts";
import { withExamples } from "./help.ts";

async function backUp(folder: string, options: ConsoleOptions): Promise<void> {
  const file = join(folder, DATABASE_FILE);
  // The copy gets its name only when it is whole, so a cut one is never taken for a backup.
  const partial = join(folder, `partial-${DATABASE_FILE}`);
  await mkdir(folder, { recursive: true, mode: 0o700 }).catch((error: Error) => {
    throw new Error(`${folder} cannot be made a folder (${error.message}). Choose a new folder.`);
  });
  if ((await readdir(folder)).some((name) => name.startsWith(DATABASE_FILE))) {
    throw new Error(`${folder} already holds a store. Choose a new folder.`);
  }
  const { body } = await consoleApi(options)(getBackup);
  const handle = await open(partial, "w", 0o600);
  try {
    const bytes = await writeBackup(body as AsyncIterable<Uint8Array>, handle).finally(() => handle.close());
    await rename(partial, file);
    console.log(`Copied ${(bytes / 2 ** 20).toFixed(1)} MB. To open it: playtwin serve --data ${folder}`);
  } catch (error) {
    await rm(partial, { force: true });
    throw new Error(`The backup failed (${(error as Error).message}). Check the console and this disk, and try again.`);
  }
}

export function define(command: Command): void {
  command.argument("<folder>", "where the copy goes");
  withExamples(withConsole(command), "backup backups/monday").action(backUp);
}
