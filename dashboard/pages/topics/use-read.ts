import { keepPreviousData, queryOptions, type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { Call } from "../../../shared/api/client.ts";
import type { AnswerOf, Endpoint } from "../../../shared/api/endpoint.ts";
import { api } from "../../data/api.ts";

/** How often the page asks what is new. */
export const REFRESH_MS = 1000;

/** An answer that is forgotten as soon as it is off the screen: a live page asks something new every second. */
export const readQuery = <E extends Endpoint>(endpoint: E, call: Call<E>) =>
  queryOptions<AnswerOf<E>>({
    queryKey: ["topics", endpoint.path, call.body],
    queryFn: ({ signal }) => api(endpoint, { ...call, signal }),
    gcTime: 0,
  });

export const useRead = <E extends Endpoint>(endpoint: E, call: Call<E>, live = false): UseQueryResult<AnswerOf<E>> =>
  useQuery({ ...readQuery(endpoint, call), placeholderData: keepPreviousData, refetchInterval: live && REFRESH_MS });
