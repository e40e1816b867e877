/** `process.exit` would wait for a query that DuckDB is still working on. */
export function endNow(): never {
  process.kill(process.pid, "SIGKILL");
  throw new Error("The tables' process is ending.");
}
