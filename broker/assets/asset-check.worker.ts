// Hashes and inspects files, which can take longer than an acknowledgement should wait.
import { hash } from "node:crypto";
import { parentPort } from "node:worker_threads";
import { inspectAsset } from "../../shared/assets/inspect-asset.ts";
import { Callee } from "../rpc/callee.ts";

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

const callee = new Callee(() => functions);
parentPort?.on("message", (question) => callee.answer(question, (answer) => parentPort?.postMessage(answer)));
