import type { z } from "zod";
import { type AnswerOf, ApiError, type Endpoint, type ParamsOf, type QueryOf } from "./endpoint.ts";

export interface Call<E extends Endpoint> {
  params?: ParamsOf<E>;
  query?: Partial<QueryOf<E>>;
  body?: E["body"] extends z.ZodType ? z.input<E["body"]> : Blob | ReadableStream<Uint8Array>;
  signal?: AbortSignal;
}

/** Resolves to the JSON answer, or to the `Response` of an endpoint that streams. Rejects with `ApiError`. */
export type Api = <E extends Endpoint>(endpoint: E, call?: Call<E>) => Promise<AnswerOf<E>>;

/** The path and query string of a call. An array becomes a comma-separated list. */
export function pathOf<E extends Endpoint>(endpoint: E, call: Call<E> = {}): string {
  const params: Record<string, string> = call.params ?? {};
  const path = endpoint.path.replace(/:(\w+)/g, (_, name: string) => encodeURIComponent(params[name] ?? ""));
  const given = Object.entries(call.query ?? {}).filter(([, value]) => value !== undefined);
  const query = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  return given.length > 0 ? `${path}?${query}` : path;
}

export function createApi(options: { server: string; token?: string; fetch: typeof fetch }): Api {
  const { server, token, fetch: send } = options;
  return async <E extends Endpoint>(endpoint: E, call: Call<E> = {}) => {
    const headers = new Headers(token ? { authorization: `Bearer ${token}` } : {});
    const streamed = typeof endpoint.body === "string" ? endpoint.body : undefined;
    if (endpoint.body) headers.set("content-type", streamed ?? "application/json");
    const body = streamed ? (call.body as BodyInit) : JSON.stringify(call.body);
    // Unless a redirect is ruled out, Node's fetch keeps a copy of a streamed body in memory.
    const streaming = streamed ? ({ duplex: "half", redirect: "error", window: null } as const) : {};
    const init = { method: endpoint.method, headers, body, signal: call.signal, ...streaming };
    const response = await send(server.replace(/\/+$/, "") + pathOf(endpoint, call), init);
    if (!response.ok) {
      const refusal = (await response.json().catch(() => ({}))) as { error?: string };
      throw new ApiError(
        response.status,
        refusal.error ?? `${server} answered ${response.status}. Is it a Playtwin console?`,
      );
    }
    return (typeof endpoint.response === "string" ? response : await response.json()) as AnswerOf<E>;
  };
}
