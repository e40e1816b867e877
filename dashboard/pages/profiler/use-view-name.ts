import { useSearchParams } from "wouter";

/** The profiler's open view, which is part of the address. */
export function useViewName(): [string, (name: string) => void] {
  const [query, setQuery] = useSearchParams();
  const show = (profiler: string): void => setQuery({ ...Object.fromEntries(query), profiler }, { replace: true });
  return [query.get("profiler") ?? "analyzer", show];
}
