import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** A test run's global set-up: all of its temporary files go in one folder, which is removed at the end. */
export default function useScratchRoot(): () => void {
  const root = mkdtempSync(join(tmpdir(), "playtwin-run-"));
  process.env.TMPDIR = root;
  return () => rmSync(root, { recursive: true, force: true });
}
