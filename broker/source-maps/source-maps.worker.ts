// The process that reads source maps.
import type { Caller } from "../rpc/caller.ts";
import { serveConsole } from "../rpc/process-channel.ts";
import type { ConsoleFunctions, ReaderFunctions } from "./protocol.ts";
import { checkUpload } from "./reading/check-upload.ts";
import { OpenMaps } from "./reading/open-maps.ts";

const open = new OpenMaps();
const caller: Caller<ConsoleFunctions> = serveConsole<ReaderFunctions, ConsoleFunctions>(({ signal }) => ({
  check: (id) => checkUpload(caller.remote(signal).read("upload", id), () => open.clear()),
  trace: (hash, positions, purpose) =>
    open.use(
      hash,
      () => caller.remote(signal).read("parts", hash),
      (map) => map.trace(positions, purpose),
    ),
}));
