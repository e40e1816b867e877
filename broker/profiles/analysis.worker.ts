// The process that reads frames.

import type { Caller } from "../rpc/caller.ts";
import { serveConsole } from "../rpc/process-channel.ts";
import { analyses } from "./analyses.ts";
import type { ConsoleFunctions } from "./console-functions.ts";
import { DigestCache } from "./digest-cache.ts";
import { ProfileReader } from "./profile-reader.ts";

const cache = new DigestCache();
const caller: Caller<ConsoleFunctions> = serveConsole(({ signal }) =>
  analyses(new ProfileReader(caller.remote(signal)), cache),
);
