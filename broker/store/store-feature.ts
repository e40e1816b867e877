import { ApiError } from "../../shared/api/endpoint.ts";
import { getBackup, getStore } from "../../shared/api/store.ts";
import type { Core, Feature } from "../feature.ts";
import { route, streamed } from "../http/route.ts";
import { freeBytesIn } from "./free-bytes.ts";

const WATCH_PERIOD_MS = 500;
/** A reader that takes nothing for this long would keep every other backup waiting. */
const STALL_MS = 20_000;
const STALLED = `Its reader took nothing for ${STALL_MS / 1000} s, so it was ended. Check the link and the disk that it writes to.`;

export async function startStoreFeature({ store, problems, changed, dataDir }: Core): Promise<Feature> {
  let { state } = store.usage();
  const watch = setInterval(() => {
    if (store.usage().state !== state) changed("console");
    state = store.usage().state;
  }, WATCH_PERIOD_MS).unref();

  return {
    routes: [
      route(getStore, () => ({
        ...store.usage(),
        backlogBytes: store.backlogBytes + store.compactingBytes,
        freeBytes: freeBytesIn(dataDir),
      })),
      route(getBackup, async () => {
        const pieces = store.backup()[Symbol.asyncIterator]();
        // Read the first piece now, since a refusal must set the HTTP status before the body begins.
        let first: Promise<IteratorResult<Uint8Array>> | undefined = pieces.next();
        await first.catch((error: Error) => {
          throw new ApiError(409, error.message);
        });
        let stall: NodeJS.Timeout | undefined;
        let hasStalled = false;
        async function stop(): Promise<IteratorResult<Uint8Array>> {
          clearTimeout(stall);
          await pieces.return?.();
          return { done: true, value: undefined };
        }
        function awaitReader(): void {
          stall = setTimeout(() => {
            hasStalled = true;
            problems.report("backup", STALLED);
            void stop();
          }, STALL_MS).unref();
        }
        async function next(): Promise<IteratorResult<Uint8Array>> {
          clearTimeout(stall);
          if (hasStalled) throw new Error(STALLED);
          const piece = await (first ?? pieces.next());
          first = undefined;
          if (!piece.done) awaitReader();
          return piece;
        }
        const body = { [Symbol.asyncIterator]: () => ({ next, return: stop }) };
        return streamed(body, { "content-type": getBackup.response });
      }),
    ],
    close: () => clearInterval(watch),
  };
}
