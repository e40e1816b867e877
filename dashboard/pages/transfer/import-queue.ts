import { create } from "zustand";
import type { ImportReport, ReadHints } from "../../../shared/api/recordings.ts";
import { upload } from "./upload.ts";

export interface Import {
  id: string;
  file: File;
  hints: ReadHints;
  /** `unsent` means that it was stopped before anything was imported. */
  state: "waiting" | "sending" | "done" | "refused" | "stopped" | "unsent";
  /** From 0 to 1. */
  fraction: number;
  report?: ImportReport;
  error?: string;
}

/** The imports of this tab. They go on whatever page it shows. */
export const useImports = create<{ imports: Import[] }>(() => ({ imports: [] }));

let lastId = 0;
let sending: AbortController | undefined;

export const isRunning = ({ state }: Import): boolean => state === "waiting" || state === "sending";

function change(id: string, changes: Partial<Import>): void {
  useImports.setState(({ imports }) => ({
    imports: imports.map((one) => (one.id === id ? { ...one, ...changes } : one)),
  }));
}

const askBeforeLeaving = (event: Event): void => event.preventDefault();

/**
 * Uploads one file at a time. The console takes them in turn, and waiting uploads would use up the page's connections.
 */
async function sendNext(): Promise<void> {
  const next = useImports.getState().imports.find(({ state }) => state === "waiting");
  if (sending || !next) return;
  const { id, file, hints } = next;
  sending = new AbortController();
  const { signal } = sending;
  change(id, { state: "sending", fraction: 0, error: undefined });
  addEventListener("beforeunload", askBeforeLeaving);
  try {
    const report = await upload({ file, hints, signal, onProgress: (fraction) => change(id, { fraction }) });
    change(id, { state: "done", report });
  } catch (error) {
    change(id, signal.aborted ? { state: "stopped" } : { state: "refused", error: (error as Error).message });
  }
  removeEventListener("beforeunload", askBeforeLeaving);
  sending = undefined;
  void sendNext();
}

/** Queues files for import, and returns the ids of their imports. */
export function importFiles(files: File[]): string[] {
  const added = files.map(
    (file): Import => ({ id: `import-${++lastId}`, file, hints: {}, state: "waiting", fraction: 0 }),
  );
  useImports.setState(({ imports }) => ({ imports: [...imports, ...added] }));
  void sendNext();
  return added.map(({ id }) => id);
}

/** Sends the file again, with the user's new answer added to the earlier ones. */
export function resume({ id, hints }: Import, answer: ReadHints = {}): void {
  change(id, { state: "waiting", hints: { ...hints, ...answer } });
  void sendNext();
}

export function stop({ id, state }: Import): void {
  if (state === "sending") sending?.abort();
  else change(id, { state: "unsent" });
}

export function dismiss(id: string): void {
  useImports.setState(({ imports }) => ({ imports: imports.filter((one) => one.id !== id) }));
}
