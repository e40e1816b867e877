import type { StackFrame } from "../../shared/api/errors.ts";
import type { SourceMapInfo } from "../../shared/api/source-maps.ts";

// What passes between the console and the process that reads source maps.

/** A place in a script that ran. Lines and columns count from 1, and `offset` is in characters from its start. */
export interface Position {
  file?: string;
  line?: number;
  column?: number;
  offset?: number;
}

/**
 * What the positions are wanted for. `group` needs only the names of the game's own functions, `stack` also gets lines
 * of source, and for `samples` each position is where a function begins.
 */
export type Purpose = "group" | "stack" | "samples";

/** `null` for code that the map does not explain, such as a bundler's own. */
export type Original = Omit<StackFrame, "minified"> | null;

export interface CheckedMap extends Pick<SourceMapInfo, "bytes" | "sources" | "sourcesWithText"> {
  /** Of its parts together. */
  hash: string;
  parts: number;
}

export interface ConsoleFunctions {
  upload(id: number): AsyncIterable<Uint8Array>;
  parts(hash: string): AsyncIterable<Uint8Array>;
}

export interface ReaderFunctions {
  /** Refuses an upload, or gives the parts to store and then what it is. */
  check(id: number): AsyncIterable<Uint8Array | CheckedMap>;
  /** In the order of the positions. */
  trace(hash: string, positions: Position[], purpose: Purpose): Promise<Original[]>;
}
