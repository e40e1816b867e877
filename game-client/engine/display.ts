const REFRESH_MS = 1000 / 60;

/** What `requestAnimationFrame` is to a page, for bots: calls `refresh` 60 times a second. Returns how to stop. */
export function startDisplay(refresh: () => void): () => void {
  let dueMs = performance.now();
  let timer = setTimeout(function tick() {
    refresh();
    // Timers count whole milliseconds, so each wait aims at the grid. As on a display, a missed refresh is gone.
    const nowMs = performance.now();
    dueMs += REFRESH_MS * Math.max(1, Math.ceil((nowMs - dueMs) / REFRESH_MS));
    timer = setTimeout(tick, Math.ceil(dueMs - nowMs));
  });
  return () => clearTimeout(timer);
}
