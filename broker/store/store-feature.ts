import { ApiError } from "../../shared/api/endpoint.ts";
import { getBackup, getStore } from "../../shared/api/store.ts";
import type { Core, Feature } from "../feature.ts";
import { route, streamed } from "../http/route.ts";

const WATCH_PERIOD_MS = 500;

export async function startStoreFeature({ store, changed }: Core): Promise<Feature> {
  let { state } = store.usage();
  const watch = setInterval(() => {
    if (store.usage().state !== state) changed("console");
    state = store.usage().state;
  }, WATCH_PERIOD_MS).unref();

  return {
    routes: [
      route(getStore, () => ({ ...store.usage(), backlogBytes: store.backlogBytes + store.compactingBytes })),
      route(getBackup, async () => {
        const pieces = store.backup()[Symbol.asyncIterator]();
        // A refusal needs its status before the body begins.
        let first: Promise<IteratorResult<Uint8Array>> | undefined = pieces.next();
        await first.catch((error: Error) => {
          throw new ApiError(409, error.message);
        });
        const next = () => {
          const piece = first ?? pieces.next();
          first = undefined;
          return piece;
        };
        const body = { [Symbol.asyncIterator]: () => ({ next, return: pieces.return?.bind(pieces) }) };
        return streamed(body, { "content-type": getBackup.response });
      }),
    ],
    close: () => clearInterval(watch),
  };
}
