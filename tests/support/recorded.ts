import { gunzipSync } from "node:zlib";
import { listMessages } from "../../shared/api/messages.ts";
import { getSession, getWindow } from "../../shared/api/sessions.ts";
import { decodeRecords } from "../../shared/protocol/records.ts";
import type { SessionKey } from "../../shared/protocol/topics.ts";
import { readEntry } from "../../shared/timeline/entry.ts";
import { Timeline } from "../../shared/timeline/timeline.ts";
import type { TestConsole } from "./console.ts";

/** A console's raw recording of a topic filter, as JSON Lines. */
export const recordedText = async (server: TestConsole, topic?: string): Promise<string> =>
  (await server.api(listMessages, { query: { topic } })).text();

/** The same, line by line. */
export const recorded = async (server: TestConsole, topic: string): Promise<{ topic: string; payload: string }[]> =>
  (await recordedText(server, topic)).split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []));

/** All that a console holds of a session. */
export async function recordedSession(server: TestConsole, params: SessionKey) {
  const window = await server.api(getWindow, { params });
  const messages = decodeRecords(new Uint8Array(await window.arrayBuffer()));
  const timeline = new Timeline();
  for (const message of messages) timeline.add(readEntry(message, { gunzip: gunzipSync, maxJsonDepth: 64 }));
  const events = timeline.range("event").map(({ value }) => value);
  return { ...(await server.api(getSession, { params })), messages, timeline, events };
}
