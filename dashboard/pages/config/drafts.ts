import { useSessionStorage } from "@mantine/hooks";
import type { Layer } from "../../../shared/api/config.ts";
import { type Scope, scopeName } from "../../../shared/config/layers.ts";
import { own } from "../../../shared/config/values.ts";

const DRAFTS = "playtwin/drafts";
const MAX_OWN_VERSIONS = 200;

export const draftKey = (game: string, scope: Scope): string => `${game}/${scopeName(scope)}`;

const useStored = <T>(key: string, defaultValue: T) =>
  useSessionStorage<T>({ key, defaultValue, getInitialValueInEffect: false });

/** This tab's unsent edits, by the layer that they change. They survive a visit to another page, and a reload. */
export const useDrafts = () => useStored<Record<string, unknown>>(DRAFTS, {});

const askBeforeClosing = (event: BeforeUnloadEvent): void => event.preventDefault();

/** One draft. Setting `undefined` discards it. While any draft exists, the browser asks before the tab closes. */
export function useDraft<T>(key: string): [T | undefined, (draft: T | undefined) => void] {
  const [drafts, setDrafts] = useDrafts();
  function setDraft(draft: T | undefined): void {
    const { [key]: _old, ...next } = drafts;
    if (draft !== undefined) next[key] = draft;
    setDrafts(next);
    if (Object.keys(next).length > 0) addEventListener("beforeunload", askBeforeClosing);
    else removeEventListener("beforeunload", askBeforeClosing);
  }
  return [own(drafts, key) as T | undefined, setDraft];
}

/**
 * The versions that this tab has saved. The author's name cannot tell, since without logins all operators share one.
 */
export function useOwnVersions(game: string): { has(layer: Layer): boolean; add(layers: readonly Layer[]): void } {
  const [versions, setVersions] = useStored<string[]>("playtwin/own-versions", []);
  const keyOf = (layer: Layer): string => `${draftKey(game, layer)}/${layer.version}`;
  return {
    has: (layer) => versions.includes(keyOf(layer)),
    add: (layers) => setVersions([...versions, ...layers.map(keyOf)].slice(-MAX_OWN_VERSIONS)),
  };
}
