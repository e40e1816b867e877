import type { StoredAssets } from "./assets.ts";
import { BlockWriter } from "./block.ts";
import type { Store } from "./store.ts";
import type { StoreClient } from "./store-client.ts";

type Import = ReturnType<Store["beginImport"]>;

/** A large batch goes in parts of about this size, so that live messages get their commits in between. */
const PART_BYTES = 256 * 1024;

/** Imports take turns, so that a file is stored once even if it is imported twice at the same time. */
export function importsThrough(client: StoreClient, assets: StoredAssets): Store["beginImport"] {
  const candidates = new BlockWriter();
  let lastEnded: Promise<unknown> = Promise.resolve();

  const add = async (
    batch: Parameters<Import["add"]>[0],
    isOldAsset: ReturnType<StoredAssets["importFilter"]>,
  ): Promise<number> => {
    let added = 0;
    for (let end = 0; end < batch.length; ) {
      const start = end;
      for (let item = batch[end]; item && candidates.bytes < PART_BYTES; item = batch[++end]) {
        candidates.add(item.message, 0);
      }
      const known = await client.call("matchImport", candidates.finish());
      for (const [i, { message, reading }] of batch.slice(start, end).entries()) {
        const isAsset = reading?.placed.kind === "asset";
        if (known[i] || (isAsset && (await isOldAsset(reading)))) continue;
        client.commits.block().add(message, ++client.lastId, reading?.placed, true);
        if (isAsset) assets.emit("written");
        added++;
      }
      if (client.status.usage.state === "diskFull") await client.commits.committed();
    }
    return added;
  };

  return (nearMs) => {
    const isOldAsset = assets.importFilter();
    let release = (): void => {};
    const begun = lastEnded.then(() => client.call("beginImport", nearMs));
    lastEnded = new Promise<void>((resolve) => {
      release = resolve;
    });
    let lastStep: Promise<unknown> = begun.catch(() => {});
    let ended: Promise<void> | undefined;
    return {
      add(batch) {
        const step = lastStep.then(() => begun).then(() => add(batch, isOldAsset));
        lastStep = step.catch(() => {});
        return step;
      },
      end() {
        ended ??= lastStep.then(() => client.call("endImport")).finally(release);
        return ended.then(() => client.commits.committed());
      },
    };
  };
}
