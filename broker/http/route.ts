import type { z } from "zod";
import {
  type AnswerOf,
  ApiError,
  type BodyOf,
  type Endpoint,
  type ParamsOf,
  type QueryOf,
} from "../../shared/api/endpoint.ts";
import { describeIssue } from "../../shared/protocol/fields.ts";
import type { Grant, Peer } from "../access/grant.ts";

/** A request that has passed the access rules and its endpoint's schemas. */
export interface RouteCall<E extends Endpoint> {
  /** `game`, `device` and `session` are valid ids. */
  params: ParamsOf<E>;
  query: QueryOf<E>;
  body: BodyOf<E>;
  grant: Grant;
  peer: Peer;
  /** For a streamed body, and for the signal that the caller has left. */
  request: Request;
}

export interface Route {
  endpoint: Endpoint;
  handle(call: RouteCall<Endpoint>): unknown;
}

type Answer<E extends Endpoint> = AnswerOf<E> | Response;

/** A handler refuses by throwing `ApiError`. */
export const route = <E extends Endpoint>(
  endpoint: E,
  handle: (call: RouteCall<E>) => Answer<E> | Promise<Answer<E>>,
): Route => ({ endpoint, handle: handle as Route["handle"] });

/** Throws a 400 that names the field at fault. */
export function parseInput<T>(schema: z.ZodType<T>, input: unknown, where: string): T {
  const parsed = schema.safeParse(input);
  if (!parsed.success) throw new ApiError(400, `In the ${where}, ${describeIssue(parsed.error)}.`);
  return parsed.data;
}

/** Sends the chunks only as fast as the caller reads them, and stops their source if the caller leaves. */
export function streamed(chunks: AsyncIterable<Uint8Array>, headers: Record<string, string>): Response {
  const source = chunks[Symbol.asyncIterator]();
  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const next = await source.next();
      if (next.done) controller.close();
      else controller.enqueue(next.value);
    },
    cancel: async () => void (await source.return?.()),
  });
  return new Response(body, { headers });
}
