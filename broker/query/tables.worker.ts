// The process that holds DuckDB.
import { ApiError } from "../../shared/api/endpoint.ts";
import { serveConsole } from "../rpc/process-channel.ts";
import { endNow } from "./database/lifetime.ts";
import { type ConsoleFunctions, type TableFunctions, UNSUPPORTED } from "./protocol.ts";

let opening: Promise<(signal: AbortSignal) => TableFunctions> | undefined;

async function open(): Promise<(signal: AbortSignal) => TableFunctions> {
  await import("@duckdb/node-api").catch((error: Error) => {
    throw new ApiError(
      UNSUPPORTED,
      `Queries need DuckDB, which does not load on ${process.platform} ${process.arch} (${error.message.split("\n")[0]}). ` +
        "All else works. Install Playtwin with its optional dependencies, on Linux, macOS or Windows for x64 or arm64.",
    );
  });
  const { openTables } = await import("./database/table-functions.ts");
  return openTables(caller.remote());
}

const caller = serveConsole<TableFunctions, ConsoleFunctions>(async ({ signal }) => {
  opening ??= open();
  return (await opening)(signal);
}, endNow);
