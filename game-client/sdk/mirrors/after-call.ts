export type Callable<Name extends string> = Record<Name, (...args: never[]) => void>;

/** Runs `action` after each call of an object's method. Returns the function that stops it. */
export function afterCall<Name extends string>(owner: Callable<Name>, name: Name, action: () => void): () => void {
  const original = owner[name];
  let stopped = false;
  const wrapped = (...args: never[]): void => {
    original.apply(owner, args);
    if (!stopped) action();
  };
  owner[name] = wrapped;
  return () => {
    stopped = true;
    // Someone else may have wrapped it since.
    if (owner[name] === wrapped) owner[name] = original;
  };
}
