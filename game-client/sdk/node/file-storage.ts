import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { mkdir, readdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { randomId } from "../names.ts";
import type { DeviceStorage, Shelf } from "../uplink/storage.ts";

const PARTIAL = ".partial";
const ABANDONED_MS = 60_000;
const PRIVATE_FOLDER = { recursive: true, mode: 0o700 };

const hasCode = (error: unknown, code: string): boolean => (error as NodeJS.ErrnoException).code === code;

function absentIfMissing(error: unknown): undefined {
  if (!hasCode(error, "ENOENT")) throw error;
}

export function readText(file: string): string | undefined {
  try {
    return readFileSync(file, "utf8");
  } catch (error) {
    return absentIfMissing(error);
  }
}

/** Replaces a file atomically: a reader, or the next run after a crash, sees the old content or the new. */
export function replaceFile(file: string, content: string | Uint8Array): void {
  const partial = `${file}.${randomId()}${PARTIAL}`;
  mkdirSync(dirname(file), PRIVATE_FOLDER);
  try {
    writeFileSync(partial, content);
    renameSync(partial, file);
  } catch (error) {
    rmSync(partial, { force: true });
    throw error;
  }
}

/** Removes a file that a killed run left half written. A recent one stays, since another run may be writing it. */
async function removeIfAbandoned(file: string): Promise<void> {
  if ((await stat(file)).mtimeMs < Date.now() - ABANDONED_MS) await rm(file);
}

/** Removes a folder's abandoned files as far as it can, and lists the whole ones. */
async function sweepAndList(folder: string): Promise<string[]> {
  const names = (await readdir(folder).catch(absentIfMissing)) ?? [];
  const isPartial = (name: string): boolean => name.endsWith(PARTIAL);
  await Promise.allSettled(names.filter(isPartial).map((name) => removeIfAbandoned(join(folder, name))));
  return names.filter((name) => !isPartial(name));
}

function fileShelf(folder: string): Shelf {
  const fileOf = (key: string): string => join(folder, key);
  const get = (key: string): Promise<Uint8Array | undefined> => readFile(fileOf(key)).catch(absentIfMissing);
  const keys = (): Promise<string[]> => sweepAndList(folder);
  return {
    get,
    keys,
    async entries() {
      const entries: [string, Uint8Array][] = [];
      for (const key of await keys()) {
        const value = await get(key);
        if (value) entries.push([key, value]);
      }
      return entries;
    },
    async add(key, value) {
      await mkdir(folder, PRIVATE_FOLDER);
      try {
        await writeFile(fileOf(key), value, { flag: "wx", flush: true });
        return true;
      } catch (error) {
        if (hasCode(error, "EEXIST")) return false;
        throw error;
      }
    },
    put: async (key, value) => replaceFile(fileOf(key), value),
    delete: async (key) => rmSync(fileOf(key), { force: true }),
  };
}

function isAlive(pid: number): boolean {
  try {
    // Signal 0 sends nothing, and only checks that the process exists.
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return hasCode(error, "EPERM");
  }
}

export function fileStorage(folder: string, session: string): DeviceStorage {
  const holderFile = join(folder, "holder");
  const me = `${process.pid} ${session}`;
  return {
    outbox: fileShelf(join(folder, "outbox")),
    commands: fileShelf(join(folder, "commands")),
    art: fileShelf(join(folder, "art")),
    async claim(force) {
      const holder = readText(holderFile);
      if (holder === me) return true;
      if (!force && holder && isAlive(Number.parseInt(holder, 10))) return false;
      replaceFile(holderFile, me);
      // The holder's file and the last config are in no shelf.
      await sweepAndList(folder);
      return true;
    },
    close: async () => (readText(holderFile) === me ? rm(holderFile) : undefined),
  };
}
