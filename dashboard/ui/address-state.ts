import { useDebouncedCallback } from "@mantine/hooks";
import { useEffect, useState } from "react";
import { useSearchParams } from "wouter";
import { navigate } from "wouter/use-browser-location";

const TYPING_MS = 200;

export type AddressChange = Record<string, string | number | undefined>;

function change(values: AddressChange): void {
  const next = new URLSearchParams(location.search);
  for (const [name, value = ""] of Object.entries(values)) {
    if (value === "") next.delete(name);
    else next.set(name, String(value));
  }
  navigate(next.size > 0 ? `?${next}` : location.pathname, { replace: true });
}

/** A page's state in its address. A change replaces the history's entry, and an empty value removes its parameter. */
export const useAddressState = (): [query: URLSearchParams, change: typeof change] => [useSearchParams()[0], change];

/** One parameter of the address. If its value is not among `names`, the first of them is used. */
export function useChoice(parameter: string, names: readonly string[]): [string, (name: string) => void] {
  const [query] = useSearchParams();
  return [choiceIn(query, parameter, names), (name) => change({ [parameter]: name })];
}

export const choiceIn = (query: URLSearchParams, parameter: string, names: readonly string[]): string =>
  names.find((name) => name === query.get(parameter)) ?? names[0] ?? "";

export function numberIn(query: URLSearchParams, name: string): number | undefined {
  const value = Number(query.get(name) || Number.NaN);
  return Number.isFinite(value) ? value : undefined;
}

/** A field's text as it is typed, which reaches `commit` once the typing rests. */
export function useTyped(
  value: string,
  commit: (value: string) => void,
): [typed: string, type: (text: string) => void] {
  const [typed, setTyped] = useState(value);
  const commitLater = useDebouncedCallback(commit, TYPING_MS);
  useEffect(() => setTyped(value), [value]);
  return [
    typed,
    (text) => {
      setTyped(text);
      commitLater(text);
    },
  ];
}
