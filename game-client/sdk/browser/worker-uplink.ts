import type { RecordedStep } from "../orders.ts";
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
  /** A roster is sent only when it changes, so that of a skipped batch goes with the next. */
  let skippedRoster: RecordedStep["roster"];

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
    const isTelemetry = "numbers" in order || (order.type === "json" && ["board", "event"].includes(order.kind));
    const steps = order.type === "steps" ? order.steps : [];
    if (untakenBytes > MAX_UNTAKEN_BYTES && isTelemetry) {
      skipped++;
      skippedRoster = steps.findLast((step) => step.roster)?.roster ?? skippedRoster;
      return;
    }
    if (steps[0]) {
      steps[0].roster ??= skippedRoster;
      skippedRoster = undefined;
    }
    if (skipped > 0) post({ type: "lost", t: order.t, cause: "overLimit", count: skipped });
    skipped = 0;
    untakenBytes += sizeOf(order);
    post(order, "numbers" in order ? [order.numbers.buffer] : []);
  };
};
