// Hashes and inspects files, which can take longer than an acknowledgement should wait.
import { hash } from "node:crypto";
import { inspectAsset } from "../../shared/assets/inspect-asset.ts";
import { serveParent } from "../rpc/thread.ts";

export interface Findings {
  name: string;
  /** Why it must not be used, if so. */
  cause?: string;
}

const functions = {
  check(bytes: Uint8Array): Findings {
    const findings: Findings = { name: hash("sha256", bytes) };
    try {
      inspectAsset(bytes);
    } catch (error) {
      findings.cause = (error as Error).message;
    }
    return findings;
  },
};
export type CheckFunctions = typeof functions;

serveParent(functions);
