import { constants, getPriority, setPriority } from "node:os";
import { type MessagePort, parentPort } from "node:worker_threads";
import { analyses } from "./analyses.ts";
import { DigestCache } from "./digest-cache.ts";
import { offerStreams, remoteStreams } from "./port-streams.ts";
import { ProfileReader } from "./profile-reader.ts";
import type { StoreStreams } from "./store-streams.ts";

// Only Linux keeps a priority for each thread. Elsewhere this would slow the broker too.
if (process.platform === "linux") setPriority(Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));

const main = parentPort as MessagePort;
const cache = new DigestCache();
offerStreams(main, (signal) => analyses(new ProfileReader(remoteStreams<StoreStreams>(main, signal)), cache));
