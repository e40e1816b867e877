import { on } from "node:events";
import { MessageChannel, type MessagePort } from "node:worker_threads";
import { ApiError } from "../../shared/api/endpoint.ts";

/** Named functions that each give a stream of values which can cross threads. */
type Streams<S> = { [Name in keyof S]: (...args: never[]) => AsyncIterable<unknown> };

type Request = { name: string; args: never[]; port: MessagePort };
type Reply = { value: unknown } | { done: true } | { error: string; status?: number };
type Peer = Pick<MessagePort, "postMessage"> & { on(event: "message", listener: (request: Request) => void): unknown };

/** How many values may be on their way, so that both threads work at once and neither piles them up. */
const AHEAD = 2;

const messagesOf = <T>(port: MessagePort) => on(port, "message", { close: ["close"] }) as AsyncIterable<[T]>;

async function answer(open: () => AsyncIterable<unknown>, port: MessagePort): Promise<void> {
  const reply = (message: Reply): void => port.postMessage(message);
  const credits = messagesOf(port)[Symbol.asyncIterator]();
  try {
    for await (const value of open()) {
      if ((await credits.next()).done) return;
      reply({ value });
    }
    reply({ done: true });
  } catch (error) {
    reply({ error: (error as Error).message, status: error instanceof ApiError ? error.status : undefined });
  }
}

/** Offers streams to the other thread. They are made anew for each call, whose signal tells that the caller left. */
export function offerStreams<S extends Streams<S>>(peer: Peer, streams: (signal: AbortSignal) => S): void {
  peer.on("message", ({ name, args, port }) => {
    const left = new AbortController();
    port.once("close", () => left.abort());
    void answer(() => streams(left.signal)[name as keyof S](...args), port);
  });
}

async function* pull(peer: Peer, name: string, args: unknown[], signal: AbortSignal): AsyncIterable<unknown> {
  signal.throwIfAborted();
  const { port1: port, port2 } = new MessageChannel();
  const close = (): void => port.close();
  signal.addEventListener("abort", close);
  try {
    const replies = messagesOf<Reply>(port);
    peer.postMessage({ name, args, port: port2 }, [port2]);
    for (let i = 0; i < AHEAD; i++) port.postMessage(0);
    for await (const [reply] of replies) {
      if ("done" in reply) return;
      if ("error" in reply) throw reply.status ? new ApiError(reply.status, reply.error) : new Error(reply.error);
      port.postMessage(0);
      yield reply.value;
    }
    throw new ApiError(503, "The analysis was stopped before it finished. Try again, or choose a shorter range.");
  } finally {
    signal.removeEventListener("abort", close);
    close();
  }
}

/** The streams that the other thread offers. Each stops at its source when its reader leaves or the signal fires. */
export const remoteStreams = <S extends Streams<S>>(peer: Peer, signal: AbortSignal): S =>
  new Proxy({} as S, {
    get:
      (_, name: string) =>
      (...args: unknown[]) =>
        pull(peer, name, args, signal),
  });
