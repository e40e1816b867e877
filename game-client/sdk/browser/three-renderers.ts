import type { ThreeRenderer } from "../mirrors/three-types.ts";

const renderers = new Set<WeakRef<ThreeRenderer>>();
const listeners = new Set<(renderer: ThreeRenderer) => void>();

// Three.js announces each new renderer to this global, if there is one. It is shared with its developer tools.
const scope = globalThis as { __THREE_DEVTOOLS__?: EventTarget };
scope.__THREE_DEVTOOLS__ ??= new EventTarget();
scope.__THREE_DEVTOOLS__.addEventListener("observe", (event) => {
  const { detail } = event as CustomEvent;
  if (!detail?.isWebGLRenderer && !detail?.isWebGPURenderer) return;
  for (const old of renderers) if (!old.deref()) renderers.delete(old);
  renderers.add(new WeakRef(detail));
  for (const listener of listeners) listener(detail);
});

/** Reports every renderer made since the SDK loaded, and each later one. Returns the function that stops it. */
export function onRenderer(listener: (renderer: ThreeRenderer) => void): () => void {
  for (const reference of renderers) {
    const renderer = reference.deref();
    if (renderer) listener(renderer);
  }
  listeners.add(listener);
  return () => listeners.delete(listener);
}
