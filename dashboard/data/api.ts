import { notifications } from "@mantine/notifications";
import {
  keepPreviousData,
  QueryClient,
  queryOptions,
  type UseMutationResult,
  type UseQueryOptions,
  type UseQueryResult,
  useMutation,
  useQuery,
  useQueryClient,
} from "@tanstack/react-query";
import { type Call, createApi, pathOf } from "../../shared/api/client.ts";
import { type AnswerOf, ApiError, type Endpoint } from "../../shared/api/endpoint.ts";
import { CONSOLE_URL } from "./console-url.ts";
import { isRepeatedPress, Presses } from "./presses.ts";

/** Calls the console that served this page. The browser adds its cookie. */
export const api = createApi({ server: CONSOLE_URL, fetch });

/** The address of a call, for a link or an upload that does not go through `api`. */
export const urlOf = <E extends Endpoint>(endpoint: E, call: Call<E>): string => CONSOLE_URL + pathOf(endpoint, call);

const subjectOf = (endpoint: Endpoint): string => endpoint.path.split("/")[2] ?? "";

export const createQueryClient = (): QueryClient =>
  new QueryClient({
    defaultOptions: {
      // A console on this machine or the local network is there even when the browser thinks itself offline.
      queries: { networkMode: "always", retry: (failures, error) => failures < 1 && !(error instanceof ApiError) },
      mutations: { networkMode: "always" },
    },
  });

/**
 * Refetches the answers under `/api/{subject}`, or all. A request already in flight may be stale, so it is repeated.
 */
export function refetchSubject(queries: QueryClient, subject?: string): void {
  const filter = { queryKey: subject ? [subject] : [] };
  const wasFetching = queries.isFetching(filter) > 0;
  const refetch = (): Promise<void> => queries.invalidateQueries(filter, { cancelRefetch: false });
  void refetch().then(() => (wasFetching ? refetch() : undefined));
}

export interface QueryOptions<E extends Endpoint>
  extends Pick<UseQueryOptions<AnswerOf<E>>, "enabled" | "refetchInterval"> {
  /** Forgets the answer once it is off the screen, so that it is never shown again out of date. */
  forget?: boolean;
  /** Keeps showing the last answer while the answer to a changed call is loading. */
  keepPrevious?: boolean;
  /** Asks again whenever this changes, for an answer that depends on more than its call. */
  stamp?: string;
}

export const apiQuery = <E extends Endpoint>(
  endpoint: E,
  call: Call<E>,
  { keepPrevious, forget, stamp, ...options }: QueryOptions<E>,
) =>
  queryOptions<AnswerOf<E>>({
    queryKey: [subjectOf(endpoint), pathOf(endpoint, call), call.body, stamp],
    queryFn: ({ signal }) => api(endpoint, { ...call, signal }),
    placeholderData: keepPrevious ? keepPreviousData : undefined,
    gcTime: forget ? 0 : undefined,
    ...options,
  });

/** Asks at once for an answer that a part further down will need, so that the console works on it meanwhile. */
export function useApiAhead<E extends Endpoint>(endpoint: E, call: Call<E>, options: QueryOptions<E> = {}): void {
  const queries = useQueryClient();
  const query = apiQuery(endpoint, call, options);
  if ((options.enabled ?? true) === true && !queries.getQueryState(query.queryKey)) void queries.prefetchQuery(query);
}

/** An endpoint's answer, refetched when the console announces a change of its subject and after a reconnection. */
export function useApi<E extends Endpoint>(
  endpoint: E,
  call: Call<E> = {},
  options: QueryOptions<E> = {},
): UseQueryResult<AnswerOf<E>> {
  // `useQuery` fetches only after the whole page has rendered. Prefetching lets the console work in the meantime.
  useApiAhead(endpoint, call, options);
  return useQuery(apiQuery(endpoint, call, options));
}

/** What went wrong and what to do. `fetch` rejects with a bare TypeError when nothing answers. */
export const describeError = (error: Error): string =>
  error instanceof TypeError ? "The console does not answer. Check that it is running." : error.message;

export function showError(error: Error): void {
  notifications.show({ color: "red", title: "That did not work", message: describeError(error) });
}

const presses = new Presses();

interface MutationOptions<E extends Endpoint> {
  onSuccess?: (answer: AnswerOf<E>, call: Call<E>) => void;
  /** By default the error is shown as a notification. */
  onError?: (error: Error, call: Call<E>) => void;
}

/** A call that changes something. A double press acts only once, and the call's subject is refetched after it. */
export function useApiMutation<E extends Endpoint>(
  endpoint: E,
  { onSuccess, onError = showError }: MutationOptions<E> = {},
): UseMutationResult<AnswerOf<E>, Error, Call<E>> {
  const queries = useQueryClient();
  const mutation = useMutation({
    mutationFn: (call: Call<E>) =>
      presses.send([endpoint.method, pathOf(endpoint, call), call.body], (key) => api(endpoint, { ...call, key })),
    onSuccess,
    onError,
    onSettled: () => refetchSubject(queries, subjectOf(endpoint)),
  });
  return { ...mutation, mutate: (...call) => void (isRepeatedPress() || mutation.mutate(...call)) };
}
