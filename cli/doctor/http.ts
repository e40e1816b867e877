import type { IncomingMessage } from "node:http";
import { HTTP_ADVICE } from "../../broker/mqtt/wire/wrong-protocol.ts";
import { httpRequest } from "../http-request.ts";
import { causeOf, type Target } from "./finding.ts";

const MAX_ANSWER_CHARS = 2 ** 20;

export interface HttpAnswer {
  /** 0 if none came, and then `error` says why. */
  status: number;
  location?: string;
  json?: Record<string, unknown>;
  /** A console's own words for a refusal. */
  error?: string;
}

export const baseOf = (url: URL): string => url.href.replace(/\/+$/, "");

/** Whatever answered may be any program, so its body may be anything, and endless. */
export async function answerOf(response: IncomingMessage): Promise<HttpAnswer> {
  const [status, location] = [response.statusCode ?? 0, response.headers.location];
  let text = "";
  const decoder = new TextDecoder();
  try {
    for await (const chunk of response) {
      text += decoder.decode(chunk, { stream: true });
      if (text.length > MAX_ANSWER_CHARS) break;
    }
    const json = JSON.parse(text);
    return { status, location, json, error: typeof json.error === "string" ? json.error : undefined };
  } catch {
    return { status, location, error: text === HTTP_ADVICE ? text : undefined };
  }
}

/** Unlike the API's client, it never rejects, because every outcome is a symptom. */
export async function ask(
  { url, token, timeoutMs }: Target,
  { method, path }: { method: string; path: string },
  body?: object,
): Promise<HttpAnswer> {
  try {
    const headers = token ? { authorization: `Bearer ${token}` } : {};
    const signal = AbortSignal.timeout(timeoutMs);
    return await answerOf(await httpRequest(baseOf(url) + path, { method, headers, signal }, JSON.stringify(body)));
  } catch (error) {
    return { status: 0, error: causeOf(error) };
  }
}

/** What an unwanted answer means, and what to do, where that is the same for a request and for a WebSocket. */
export function explain({ status, location, error }: HttpAnswer): [text: string, remedy?: string] {
  if (status === 0)
    return [
      `The port gives no HTTP answer (${error}).`,
      "Use the console's --port, not its --mqtt-port, and check that it has not hung.",
    ];
  if (location)
    return [
      `It redirects to ${location}, which a device does not follow.`,
      "Use the final address, and let no login page stand before the console.",
    ];
  if (status >= 502 && status <= 504)
    return [
      `A proxy answers ${status}: it cannot reach the console.`,
      "Start the console, or correct its address in the proxy.",
    ];
  if (error) return [`It answers ${status}: ${error}`];
  if (status === 401 || status === 403 || status === 407)
    return [
      `Something before the console answers ${status}.`,
      "Turn off the proxy's own login for this path. The console has tokens.",
    ];
  return [
    `It answers ${status}, and not as a Playtwin console does.`,
    "Check the port, and that the address, the proxy and the console's --base-path have the same path.",
  ];
}
