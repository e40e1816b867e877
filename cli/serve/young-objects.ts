import { availableParallelism } from "node:os";
import { setFlagsFromString } from "node:v8";

/** The broker and the store can keep this many cores busy. */
const FEW_CORES = 2;

/** Keeps V8's collections of short-lived objects quick, in every thread of the console. */
export function tuneYoungCollections(): void {
  // In a burst, messages outlive a collection or two. V8 would conclude that all later ones last too, and make them among
  // the old objects, where each keeps its payload alive until a full collection.
  setFlagsFromString("--no-allocation-site-pretenuring");
  // V8's helper threads would wait for a core, and the collection for them.
  if (availableParallelism() <= FEW_CORES) setFlagsFromString("--no-parallel-scavenge");
}
