import type { UseQueryResult } from "@tanstack/react-query";
import type { Call } from "../../../shared/api/client.ts";
import type { AnswerOf, Endpoint } from "../../../shared/api/endpoint.ts";
import { type QueryOptions, useApi } from "../../data/api.ts";

/** How often the page asks what is new. */
export const REFRESH_MS = 1000;

/** A live page asks something new every second, so it keeps no answer but the last. */
export const useRead = <E extends Endpoint>(
  endpoint: E,
  call: Call<E>,
  refetchInterval?: QueryOptions<E>["refetchInterval"],
): UseQueryResult<AnswerOf<E>> => useApi(endpoint, call, { forget: true, keepPrevious: true, refetchInterval });
