import { connect as connectTcp, isIP } from "node:net";
import { connect as connectTls } from "node:tls";
import { WebSocket } from "ws";
import { socketTransport, type Transport, webSocketTransport } from "../wire/transport.ts";
import type { Address } from "./settings.ts";

const OPEN_TIMEOUT_MS = 10_000;
/** Above MQTT's largest packet. If `ws` refused a frame, the connection would close and get it again for ever. */
const MAX_FRAME_BYTES = 2 ** 29;

/** An open stream of bytes to the other broker. */
export interface Opened {
  transport: Transport;
  /** Resolves to the first error of the socket. */
  failed: Promise<Error>;
}

function start({ host, port, tls, webSocketUrl }: Address): Opened & { ready: Promise<unknown> } {
  const secure = tls && { ...tls, servername: isIP(host) ? undefined : host };
  const socket = webSocketUrl
    ? new WebSocket(webSocketUrl, "mqtt", { ...secure, perMessageDeflate: false, maxPayload: MAX_FRAME_BYTES })
    : secure
      ? connectTls({ host, port, ...secure })
      : connectTcp({ host, port });
  const readyEvent = webSocketUrl ? "open" : secure ? "secureConnect" : "connect";
  return {
    transport: socket instanceof WebSocket ? webSocketTransport(socket) : socketTransport(socket),
    failed: new Promise((resolve) => socket.on("error", resolve)),
    ready: new Promise((resolve) => socket.once(readyEvent, resolve)),
  };
}

/** Connects by TCP, TLS or WebSocket. Rejects with the cause, or when the signal aborts. */
export async function openTransport(address: Address, signal: AbortSignal): Promise<Opened> {
  signal.throwIfAborted();
  const { transport, failed, ready } = start(address);
  let giveUp = (): void => {};
  const gaveUp = new Promise<Error>((resolve) => {
    giveUp = () => resolve(new Error(`no connection within ${OPEN_TIMEOUT_MS / 1000} s`));
  });
  const timer = setTimeout(giveUp, OPEN_TIMEOUT_MS);
  signal.addEventListener("abort", giveUp);
  const error = await Promise.race([ready, failed, gaveUp]);
  clearTimeout(timer);
  signal.removeEventListener("abort", giveUp);
  if (!(error instanceof Error)) return { transport, failed };
  transport.destroy();
  throw error;
}
