import type { Runtime } from "../runtime.ts";
import { type FromWorker, sizeOf, type ToWorker } from "./worker-messages.ts";

/** The bundled `uplink.worker.ts`. The build puts it here, so that no bundler has to find a worker's file. */
declare const UPLINK_WORKER_SOURCE: string;

/** A game can record faster than the worker encodes. Past this, its telemetry is counted as lost. */
const MAX_UNTAKEN_BYTES = 128 * 1024 * 1024;

export const startWorkerUplink: Runtime["startUplink"] = (settings, { simulated }, onNotice) => {
  const url = URL.createObjectURL(new Blob([UPLINK_WORKER_SOURCE], { type: "text/javascript" }));
  const worker = new Worker(url, { name: "playtwin" });
  const post = (message: ToWorker, transfer: ArrayBuffer[] = []): void => worker.postMessage(message, transfer);
  let started = false;
  let untakenBytes = 0;
  let skipped = 0;

  function receive(message: FromWorker): void {
    started = true;
    if (message.type === "taken") {
      untakenBytes -= message.bytes;
      return;
    }
    if (message.type === "failed" || (message.type === "connection" && message.connection.state === "closed")) {
      worker.terminate();
      URL.revokeObjectURL(url);
    }
    onNotice(message);
  }

  worker.onmessage = ({ data }) => receive(data);
  worker.onerror = (event) => {
    // Or it would reach the page as an uncaught error of the game's.
    event.preventDefault();
    if (started) onNotice({ type: "problem", message: `Its worker failed (${event.message}).` });
    else
      receive({
        type: "failed",
        reason: event.message ?? "the page's content security policy must allow worker-src blob:",
      });
  };
  // Through JSON, since a reactive proxy or a URL cannot be cloned.
  post({ type: "start", t: 0, settings: JSON.parse(JSON.stringify(settings)), simulated });

  return (order) => {
    // A roster is sent only when it changes, so its batch must arrive.
    const isNeeded = order.type === "steps" ? order.steps.some((step) => step.roster) : order.type !== "frames";
    if (untakenBytes > MAX_UNTAKEN_BYTES && !isNeeded) {
      skipped++;
      return;
    }
    if (skipped > 0) post({ type: "lost", t: order.t, cause: "overLimit", count: skipped });
    skipped = 0;
    untakenBytes += sizeOf(order);
    post(order, "numbers" in order ? [order.numbers.buffer] : []);
  };
};
