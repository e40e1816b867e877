// The process that reads frames. It ends with the console, even if that is killed.
import { type Analyses, analyses } from "./analyses.ts";
import { DigestCache } from "./digest-cache.ts";
import { ProfileReader } from "./profile-reader.ts";
import type { StoreStreams } from "./store-streams.ts";
import { StreamLink } from "./stream-link.ts";

const cache = new DigestCache();
const link: StreamLink<Analyses, StoreStreams> = new StreamLink(process, (signal) =>
  analyses(new ProfileReader(link.remote(signal)), cache),
);
process.on("disconnect", () => process.exit());
