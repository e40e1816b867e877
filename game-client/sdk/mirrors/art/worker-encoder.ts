import type { ArtEncoder, EncodedArt, RawArt } from "./raw-art.ts";

/** The bundled `art.worker.ts`, which the build puts here. */
declare const ART_WORKER_SOURCE: string;

function transferablesOf(raw: RawArt): Transferable[] {
  if (raw.type === "file") return [];
  if (raw.type === "bitmap") return [raw.bitmap];
  if (raw.type === "pixels") return [raw.pixels.buffer];
  const all = [raw.arrays, ...(raw.targets ?? [])].flatMap(Object.values).concat(raw.index ?? []);
  return [...new Set(all.map(({ array }) => array.buffer))];
}

/** Encodes in a worker of its own, so that a large image never holds up live data. */
export function workerEncoder(): ArtEncoder {
  const url = URL.createObjectURL(new Blob([ART_WORKER_SOURCE], { type: "text/javascript" }));
  const worker = new Worker(url, { name: "playtwin art" });
  const waiting = new Map<number, { resolve(art: EncodedArt): void; reject(error: Error): void }>();
  let lastId = 0;
  worker.onmessage = ({ data: { id, art, error } }) => {
    if (art) waiting.get(id)?.resolve(art);
    else waiting.get(id)?.reject(new Error(error));
    waiting.delete(id);
  };
  worker.onerror = (event) => {
    // Otherwise the error would reach the page, and look like an uncaught error of the game's.
    event.preventDefault();
    for (const { reject } of waiting.values()) reject(new Error(event.message ?? "its worker failed"));
    waiting.clear();
  };
  return {
    encode: (raw) =>
      new Promise((resolve, reject) => {
        worker.postMessage({ id: ++lastId, raw }, transferablesOf(raw));
        waiting.set(lastId, { resolve, reject });
      }),
    close() {
      worker.terminate();
      URL.revokeObjectURL(url);
    },
  };
}
