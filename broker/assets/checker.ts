import { EventEmitter } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { assetLimits } from "../../shared/assets/limits.ts";
import { upTopic } from "../../shared/protocol/topics.ts";
import type { Core } from "../feature.ts";
import { OnDemand } from "../rpc/on-demand.ts";
import type { AssetFile, AssetVerdict } from "../store/assets.ts";
import type { Findings } from "./asset-check.worker.ts";
import { startCheckThread, WORKER_HEAP_MB } from "./check-thread.ts";
import { AssetGoneError, loadAsset } from "./read-asset.ts";

const IDLE_MS = 30_000;
const RETRY_MS = 5000;

/**
 * Checks each finished upload in a worker, one at a time. The store keeps the list of unchecked uploads, so none is
 * lost in a restart. The `checked` event has a cause if the file cannot be used.
 */
export class Checker extends EventEmitter<{ checked: [file: AssetFile, cause?: string] }> {
  readonly #core: Core;
  readonly #thread = new OnDemand(startCheckThread, IDLE_MS);
  #running = false;
  #lookAgain = false;
  #closed = false;

  constructor(core: Core) {
    super();
    this.#core = core;
    core.store.assets.on("written", () => this.#wake());
    this.#wake();
  }

  #wake(): void {
    this.#lookAgain = true;
    if (!this.#running) void this.#run();
  }

  close(): void {
    this.#closed = true;
    this.#thread.close();
  }

  async #run(): Promise<void> {
    const { store, problems } = this.#core;
    this.#running = true;
    while (this.#lookAgain && !this.#closed) {
      this.#lookAgain = false;
      try {
        for (const file of await store.assets.unchecked()) {
          this.#lookAgain = true;
          await this.#check(file);
        }
      } catch (error) {
        if (this.#closed) break;
        problems.report("assets", `An asset cannot be checked now (${(error as Error).message}). It is tried again.`);
        this.#lookAgain = true;
        await sleep(RETRY_MS, undefined, { ref: false });
      }
    }
    this.#running = false;
  }

  async #check(file: AssetFile): Promise<void> {
    const { store, problems } = this.#core;
    const findings = await this.#inspect(file);
    if (this.#closed) return;
    if (!findings) return store.assets.settle(file.id, { state: "dropped" });
    const { name, cause } = findings;
    // A refusal is stored under the asset's name for good. So bytes that do not have that hash are only dropped, or one
    // bad upload would block the real file.
    const isTrue = name === file.name;
    const fault = isTrue || name === undefined ? cause : "its parts do not have the SHA-256 that they name";
    const verdict: AssetVerdict = isTrue
      ? cause
        ? { state: "refused", cause }
        : { state: "held" }
      : { state: "dropped" };
    await store.assets.settle(file.id, verdict);
    if (fault) problems.report(upTopic(file, "asset"), refusalOf(file.name, fault));
    this.emit("checked", file, fault);
  }

  /** Undefined if the file is gone. */
  async #inspect(file: AssetFile): Promise<Partial<Findings> | undefined> {
    const { maxBytes } = assetLimits;
    if (file.bytes > maxBytes)
      return { cause: `it is larger than the limit of ${maxBytes.toLocaleString("en")} bytes` };
    try {
      const bytes = await loadAsset(this.#core.store.assets, file);
      if (this.#closed) return undefined;
      return await this.#thread.remote().call("check", bytes);
    } catch (error) {
      if (error instanceof AssetGoneError) return undefined;
      if ((error as NodeJS.ErrnoException).code !== "ERR_WORKER_OUT_OF_MEMORY") throw error;
      return { cause: `its description takes more than ${WORKER_HEAP_MB} MB to read` };
    }
  }
}

export const refusalOf = (name: string, cause: string): string =>
  `Asset ${name} is refused: ${cause}. What uses it is drawn as a box.`;
