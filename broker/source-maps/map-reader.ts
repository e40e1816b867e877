import type { Logger } from "pino";
import { startBackgroundProcess } from "../rpc/background-process.ts";
import { OnDemand } from "../rpc/on-demand.ts";
import type { CheckedMap, ConsoleFunctions, Original, Position, Purpose, ReaderFunctions } from "./protocol.ts";

const IDLE_MS = 60_000;

/** The process that reads source maps. It runs only while there is work, and the console passes it bytes unread. */
export class MapReader {
  readonly #process: OnDemand<ReaderFunctions>;
  readonly #uploads = new Map<number, AsyncIterable<Uint8Array>>();
  #lastUpload = 0;

  constructor(log: Logger, parts: ConsoleFunctions["parts"]) {
    const uploads = this.#uploads;
    const own: ConsoleFunctions = {
      parts,
      async *upload(id) {
        yield* uploads.get(id) ?? [];
      },
    };
    this.#process = new OnDemand(() => startBackgroundProcess("source-maps", log, own), IDLE_MS);
  }

  async check(body: AsyncIterable<Uint8Array>, signal: AbortSignal): Promise<[CheckedMap, parts: Uint8Array[]]> {
    const id = ++this.#lastUpload;
    this.#uploads.set(id, body);
    try {
      const pieces: (Uint8Array | CheckedMap)[] = [];
      for await (const piece of this.#process.remote(signal).read("check", id)) pieces.push(piece);
      return [pieces.pop() as CheckedMap, pieces as Uint8Array[]];
    } finally {
      this.#uploads.delete(id);
    }
  }

  trace(hash: string, positions: Position[], purpose: Purpose): Promise<Original[]> {
    return this.#process.remote().call("trace", hash, positions, purpose);
  }

  close(): void {
    this.#process.close();
  }
}
