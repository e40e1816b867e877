export type LogLevel = "error" | "warn";

/** `stack` returns the stack of the logging call. It is a function because capturing a stack is slow. */
export type LogListener = (level: LogLevel, args: unknown[], stack: () => string | undefined) => void;

// One wrapper serves every twin of the page or process.
const listeners = new Set<LogListener>();
let restores: (() => void)[] = [];
let isMuted = false;

/** Runs `action` without reporting what it logs, so that the SDK's own warnings never become events. */
export function unheard(action: () => void): void {
  const wasMuted = isMuted;
  isMuted = true;
  try {
    action();
  } finally {
    isMuted = wasMuted;
  }
}

function wrap(level: LogLevel): () => void {
  const original = console[level];
  let isOn = true;
  function wrapper(...args: unknown[]): void {
    const stack = (): string | undefined => {
      const holder: { stack?: string } = {};
      Error.captureStackTrace?.(holder, wrapper);
      return holder.stack;
    };
    if (isOn && !isMuted) unheard(() => listeners.forEach((listener) => void listener(level, args, stack)));
    // Muted, because another library's wrapper may pass a warning on to `console.error`, which would report it twice.
    unheard(() => original.apply(console, args));
  }
  // `Reflect.set` does not throw if the page has frozen its console.
  Reflect.set(console, level, wrapper);
  return () => {
    isOn = false;
    // If another library has wrapped this wrapper since, it must stay. It then only passes calls on.
    if (console[level] === wrapper) Reflect.set(console, level, original);
  };
}

/** Listens to `console.error` and `console.warn`, which go on printing. Returns the function that stops it. */
export function watchConsole(listener: LogListener): () => void {
  if (listeners.size === 0) restores = [wrap("error"), wrap("warn")];
  listeners.add(listener);
  return () => {
    if (listeners.delete(listener) && listeners.size === 0) for (const restore of restores) restore();
  };
}
