import { fingerprint } from "../../mqtt/upstream/fingerprint.ts";
import type { Target } from "./target.ts";

/**
 * For a broker that a console follows. The console is told each message's fingerprint first, and so can mark the
 * copy that it records, while the broker's other subscribers get the message exactly as it was.
 */
export function announced(target: Target, announce: (fingerprints: string[]) => unknown): Target {
  let gathering: string[] | undefined;
  let told: Promise<unknown> = Promise.resolve();
  return {
    ...target,
    publish(message) {
      if (!gathering) {
        const fingerprints: string[] = [];
        gathering = fingerprints;
        told = told.then(() => {
          gathering = undefined;
          return announce(fingerprints);
        });
      }
      gathering.push(fingerprint(message));
      return told.then(() => target.publish(message));
    },
  };
}
