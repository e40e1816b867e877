import type { Connection } from "../options.ts";
import type { UplinkOrder } from "../orders.ts";
import type { Runtime } from "../runtime.ts";
import { LastWords } from "./last-words.ts";
import { localNetworkAdvice } from "./local-network.ts";
import { type FromWorker, sizeOf, storageName, type ToWorker } from "./worker-messages.ts";

/** The bundled `uplink.worker.ts`. The build puts it here, so that no bundler has to find a worker's file. */
declare const UPLINK_WORKER_SOURCE: string;

/** A game can record faster than the worker encodes. While more than this waits, new telemetry is counted as lost. */
const MAX_UNTAKEN_BYTES = 128 * 1024 * 1024;
/** Waking the worker is most of an order's cost, so a batch of frames waits this long to be posted with another. */
const RIDE_WAIT_MS = 100;
const GOODBYE_MS = 20;
/** The goodbye is posted before the last frames, which take the worker far longer to handle. */
const FIRST = { capture: true };

export const startWorkerUplink: Runtime["startUplink"] = (settings, { simulated }, onNotice) => {
  const url = URL.createObjectURL(new Blob([UPLINK_WORKER_SOURCE], { type: "text/javascript" }));
  const worker = new Worker(url, { name: "playtwin" });
  // Only art is transferred. Other orders would first need a buffer of their own, which costs more than a clone.
  const post = (message: ToWorker, last?: UplinkOrder): void =>
    worker.postMessage(message, last?.type === "asset" ? [last.bytes.buffer] : []);
  const lastWords = settings.storage === false ? undefined : new LastWords(storageName(settings), settings.session);
  const ended = new AbortController();
  /** The game's own `pagehide` handlers may run after the SDK's, and what they send must be saved too. */
  let leaving = false;
  addEventListener(
    "pagehide",
    () => {
      leaving = true;
      lastWords?.leave();
    },
    ended,
  );
  addEventListener("pageshow", () => (leaving = false), ended);
  let started = false;
  let wasOnline = false;
  let untakenBytes = 0;
  let waiting: UplinkOrder[] = [];
  let timer: ReturnType<typeof setTimeout> | undefined;

  function postWaiting(...more: UplinkOrder[]): void {
    post([...waiting, ...more], more.at(-1));
    if (waiting.length > 0) clearTimeout(timer);
    waiting = [];
  }

  /** A browser ends the worker with its page, so the page blocks for a moment while the worker publishes its status. */
  function sayGoodbye(): void {
    post("goodbye");
    for (const untilMs = performance.now() + GOODBYE_MS; performance.now() < untilMs; );
  }

  function advise({ state, url }: Connection): void {
    wasOnline ||= state === "online";
    if (state !== "offline" || !url || wasOnline) return;
    void localNetworkAdvice(url).then((message) => message && onNotice({ type: "problem", message }));
  }

  function receive(message: FromWorker): void {
    started = true;
    if (message.type === "taken") {
      untakenBytes -= message.bytes;
      return;
    }
    if (message.type === "stored") {
      lastWords?.stored(message.count, message.seqs);
      return;
    }
    if (message.type === "failed" || (message.type === "connection" && message.connection.state === "closed")) {
      ended.abort();
      worker.terminate();
      removeEventListener("pagehide", sayGoodbye, FIRST);
      URL.revokeObjectURL(url);
    }
    if (message.type === "connection") advise(message.connection);
    onNotice(message);
  }

  addEventListener("pagehide", sayGoodbye, FIRST);
  worker.onmessage = ({ data }) => receive(data);
  worker.onerror = (event) => {
    // Otherwise the error would reach the page, and look like an uncaught error of the game's.
    event.preventDefault();
    if (started) onNotice({ type: "problem", message: `Its worker failed (${event.message}).` });
    else
      receive({
        type: "failed",
        reason: event.message ?? "the page's content security policy must allow worker-src blob:",
      });
  };
  // The settings are copied through JSON, because a reactive proxy or a URL object cannot be cloned.
  post({ settings: JSON.parse(JSON.stringify(settings)), simulated, leftOver: lastWords?.leftOver });

  return (order) => {
    const isTelemetry = "numbers" in order || (order.type === "json" && ["board", "event"].includes(order.kind));
    if (untakenBytes > MAX_UNTAKEN_BYTES && isTelemetry)
      throw new RangeError("the game records faster than it is sent");
    if (order.type === "frames" && waiting.length === 0) {
      waiting = [order];
      timer = setTimeout(postWaiting, RIDE_WAIT_MS);
    } else postWaiting(order);
    untakenBytes += sizeOf(order);
    lastWords?.keep(order);
    if (order.type === "save" || (leaving && order.type === "json")) lastWords?.leave();
  };
};
