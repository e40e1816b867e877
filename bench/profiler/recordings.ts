import { existsSync, readdirSync } from "node:fs";
import { upTopic } from "../../shared/protocol/topics.ts";
import { stamped, TestStore } from "../../tests/support/store.ts";
import { longSession } from "./long-session.ts";

/** Half a second, as the SDK sends them. */
const FRAMES_PER_BATCH = 30;

export interface Recording {
  session: string;
  hours: number;
  zones: number;
}

export const keyOf = ({ session }: Recording) => ({ game: "bench", device: "desk", session });
export const framesOf = ({ hours }: Recording): number => hours * 216_000;

function* messagesOf(recording: Recording) {
  const topic = upTopic(keyOf(recording), "profile");
  for (const payload of longSession(recording.session, framesOf(recording), recording.zones, FRAMES_PER_BATCH)) {
    yield stamped(topic, payload);
  }
}

/** Fills a data folder through the real store, unless an earlier run has. */
export async function record(dataDir: string, recordings: Recording[]): Promise<void> {
  if (existsSync(dataDir) && readdirSync(dataDir).length > 0) return;
  const filled = await new TestStore(dataDir).open();
  for (const recording of recordings) await filled.fill(messagesOf(recording), 200);
  await filled.compact();
  await filled.store.close();
}
