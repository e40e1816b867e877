import { MessageChannel, receiveMessageOnPort } from "node:worker_threads";
import type { BlockingLine, BlockingRequest, Entry } from "./worker-protocol.ts";

const WAITING = 0;
const ANSWERED = 1;
const ENDED = 2;

/**
 * Opens a port for blocking requests. Returns the worker's end, and the function that asks and blocks until the answer
 * is there. It cannot be a `Caller`, whose answers arrive through the event loop.
 */
export function openBlockingLine(): [BlockingLine, ask: (request: BlockingRequest) => Entry[]] {
  const { port1, port2 } = new MessageChannel();
  const signal = new Int32Array(new SharedArrayBuffer(4));
  function ask(request: BlockingRequest): Entry[] {
    Atomics.compareExchange(signal, 0, ANSWERED, WAITING);
    port1.postMessage(request);
    while (Atomics.load(signal, 0) === WAITING) Atomics.wait(signal, 0, WAITING);
    const answer = receiveMessageOnPort(port1);
    if (!answer) throw new Error("The store has stopped.");
    return answer.message;
  }
  return [{ port: port2, signal }, ask];
}

export function serveBlockingLine(
  { port, signal }: BlockingLine,
  answer: (request: BlockingRequest) => Promise<Entry[]>,
): void {
  const wake = (state: number): void => {
    Atomics.store(signal, 0, state);
    Atomics.notify(signal, 0);
  };
  port.on("message", async (request: BlockingRequest) => {
    port.postMessage(await answer(request));
    wake(ANSWERED);
  });
  // Wake the main thread on exit, since it cannot notice the worker's death while it is blocked.
  process.on("exit", () => wake(ENDED));
}
