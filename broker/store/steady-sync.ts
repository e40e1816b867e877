import type { FileHandle } from "node:fs/promises";

const SYNCED_BYTES = 4 * 1024 * 1024;

/**
 * Syncs a large file as it grows. One sync at its end would keep the disk, and so the commits of a console on that
 * disk, waiting for all of it. Call `wrote` after each write, and `end` after the last.
 */
export function steadySync(file: FileHandle): { wrote(bytes: number): Promise<void>; end(): Promise<void> } {
  let unsynced = 0;
  let syncing = Promise.resolve();
  return {
    async wrote(bytes) {
      unsynced += bytes;
      if (unsynced < SYNCED_BYTES) return;
      unsynced = 0;
      await syncing;
      syncing = file.datasync();
      // A failure is thrown by the next call.
      syncing.catch(() => {});
    },
    end: () => syncing.then(() => file.sync()),
  };
}
