import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { pipeline } from "node:stream/promises";

const CONNECT_TIMEOUT_MS = 10_000;

/** Follows no redirect. Node's own `fetch` takes longer to start than the rest of a command takes to run. */
export async function httpRequest(
  url: string,
  options: http.RequestOptions,
  body?: string | AsyncIterable<Uint8Array>,
): Promise<http.IncomingMessage> {
  // A connection for each call: one that was kept could be closed while a referee holds the thread.
  const request = (new URL(url).protocol === "https:" ? https : http).request(url, {
    ...options,
    agent: false,
    timeout: CONNECT_TIMEOUT_MS,
  });
  request.on("timeout", () => request.socket?.connecting && request.destroy(new Error("the connection timed out")));
  // A failure is met below, or else by the reader of the answer.
  request.on("error", () => {});
  if (typeof body !== "object") request.end(body);
  else pipeline(body, request).catch(() => {});
  const [response] = await once(request, "response");
  return response;
}
