export type Callable<Name extends string> = Record<Name, (...args: never[]) => void>;

export interface Hook {
  /** Wraps the method again if the game has replaced it with a function of its own since. */
  renew(): void;
  stop(): void;
}

/** Runs `action` after each call of an object's method, with that call's arguments. */
export function afterCall<Name extends string>(
  owner: Callable<Name>,
  name: Name,
  action: (args: unknown[]) => void,
): Hook {
  let current: { wrapped: (...args: never[]) => void; restore(): void } | undefined;
  function renew(): void {
    const [original, wasOwn] = [owner[name], Object.hasOwn(owner, name)];
    const wrapped = (...args: never[]): void => {
      original.apply(owner, args);
      // The game's replacement may call an earlier wrapper. Only the newest acts, so `action` runs once.
      if (current?.wrapped === wrapped) action(args);
    };
    owner[name] = wrapped;
    current = {
      wrapped,
      restore: () => (wasOwn ? Reflect.set(owner, name, original) : Reflect.deleteProperty(owner, name)),
    };
  }
  renew();
  return {
    renew: () => current && owner[name] !== current.wrapped && renew(),
    stop() {
      // If other code has wrapped the method since, this wrapper must stay.
      if (owner[name] === current?.wrapped) current.restore();
      current = undefined;
    },
  };
}
