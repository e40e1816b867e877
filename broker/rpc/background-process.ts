import { fork } from "node:child_process";
import { constants, getPriority, setPriority } from "node:os";
import type { Logger } from "pino";
import { ApiError } from "../../shared/api/endpoint.ts";
import { workerFile } from "../package-files.ts";
import type { Started } from "./on-demand.ts";
import { connectProcess } from "./process-channel.ts";
import type { Functions } from "./protocol.ts";

/** Work that needs more ends its process, and not the console. */
const MAX_HEAP_MB = 1024;

/**
 * Runs `NAME.worker.ts` at a low priority, so that deliveries go before it. A thread would not do: it shares the
 * allocator and V8's helper threads with the broker, which then waits for it. The process may call `own`.
 */
export function startBackgroundProcess<Own extends Functions<Own>, Theirs extends Functions<Theirs>>(
  name: string,
  log: Logger,
  own: Own,
  advice = "Try again.",
): Started<Theirs> {
  const child = fork(workerFile(name), {
    serialization: "advanced",
    // It makes no connection, and Node 20 would spend 60 ms of its start on certificates.
    env: { ...process.env, NODE_EXTRA_CA_CERTS: undefined },
    // Helper threads for its garbage would take the broker's core too.
    execArgv: [`--max-old-space-size=${MAX_HEAP_MB}`, "--single-threaded-gc"],
  });
  try {
    if (child.pid) setPriority(child.pid, Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));
  } catch (error) {
    log.warn({ err: error }, `The ${name} process runs at the broker's priority: this system forbids a lower one.`);
  }
  const gone = new ApiError(503, `The ${name} process ended before it had finished. ${advice}`);
  const ended = new Promise((resolve) => child.once("exit", resolve).once("error", resolve));
  const caller = connectProcess<Own, Theirs>(child, () => own, gone);
  child.on("error", (error) => {
    log.error({ err: error }, `The ${name} process failed.`);
    caller.close(gone);
  });
  return {
    caller,
    end() {
      child.kill("SIGKILL");
      return ended;
    },
  };
}
