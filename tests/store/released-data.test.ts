import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { connect } from "playtwin/sdk";
import { expect, onTestFinished, test } from "vitest";
import { listProblems } from "../../shared/api/problems.ts";
import { exportFormats, importRecording } from "../../shared/api/recordings.ts";
import { getState, listSessions } from "../../shared/api/sessions.ts";
import { png } from "../support/art.ts";
import { artDevice, standingOf } from "../support/art-device.ts";
import { scratchDir, startConsole } from "../support/console.ts";
import { mqttClient } from "../support/mqtt-clients.ts";
import { recorded, recordedSession, recordedText } from "../support/recorded.ts";
import { readFile } from "../support/recordings.ts";
import { releaseFile, releaseOutbox } from "../support/release.ts";

const answers = Object.entries(JSON.parse(`${releaseFile("answers.json")}`));
const statesOf = (device: string) => answers.filter(([path]) => path.includes(device) && path.includes("/state"));

async function started(setup = {}) {
  const server = await startConsole(setup);
  onTestFinished(() => server.close());
  return server;
}

const answerAt = async (server, path) => (await fetch(server.url + path)).json();

test("the release's store opens with every message and every answer, and takes assets", async () => {
  const dataDir = scratchDir();
  writeFileSync(join(dataDir, "playtwin.db"), gunzipSync(releaseFile("playtwin.db.gz")));
  const server = await started({ dataDir });
  const before = `${releaseFile("messages.jsonl")}`;
  expect((await recordedText(server)).slice(0, before.length)).toBe(before);
  for (const [path, answer] of answers) expect(await answerAt(server, path), path).toMatchObject(answer);
  const file = png();
  await (await artDevice(server.mqttUrl, { game: "kart", device: "new" })).send("asset", file);
  await server.restart();
  expect(await standingOf(server, "kart", file)).toBe("held");
  expect(await server.api(listProblems)).toEqual([]);
});

test.each(exportFormats)("the release's %s export gives the twin that the release showed", async (format) => {
  const server = await started();
  const report = await server.api(importRecording, { body: new Blob([releaseFile(`session.${format}`)]) });
  expect(report.added).toBe(`${releaseFile("session.jsonl")}`.trim().split("\n").length);
  for (const [path, answer] of statesOf("compacted")) expect(await answerAt(server, path), path).toMatchObject(answer);
});

test("a game's own fields with names that the release ignored cost no step, recorded or live", async () => {
  const server = await started();
  const body = { id: 1, position: { x: 1, y: 2 } };
  const own = { state: "idle", scale: 2, color: 0xff0000 };
  const topic = (device) => `playtwin/v1/up/own/${device}/physics`;
  const payload = JSON.stringify({ session: "s", t: 5, camera: "main", bodies: [{ ...body, ...own }] });
  const line = JSON.stringify({ time: 1_700_000_000_000, topic: topic("recorded"), payload });
  await server.api(importRecording, { body: new Blob([line]) });
  await (await mqttClient(server.mqttUrl)).publishAsync(topic("live"), payload, { qos: 1 });
  for (const device of ["recorded", "live"]) {
    const { physics } = await server.api(getState, { params: { game: "own", device, session: "s" }, query: { t: 5 } });
    expect(physics.bodies).toEqual([{ ...body, state: own }]);
  }
  expect(await server.api(listProblems)).toContainEqual(
    expect.objectContaining({ source: topic("live"), message: expect.stringMatching(/^camera: .*correct or rename/) }),
  );
});

test.each(exportFormats)("the release's %s clip ends with the last moment that is surely in it", async (format) => {
  const server = await started();
  await server.api(importRecording, { body: new Blob([releaseFile(`clip.${format}`)]) });
  expect(await server.api(listSessions)).toMatchObject([{ durationMs: 1394.78 }]);
  await server.restart();
  expect(await server.api(listSessions)).toMatchObject([{ durationMs: 1394.78 }]);
  await server.api(importRecording, { body: new Blob([releaseFile(`session.${format}`)]) });
  expect(await server.api(listSessions)).toMatchObject([{ durationMs: 1930.556 }]);
});

test("what the release's SDK publishes gives the same twin, with no problem and nothing new sent to it", async () => {
  const server = await started();
  const client = await mqttClient(server.mqttUrl);
  const { messages } = await readFile(releaseFile("messages.jsonl"));
  for (const { topic, payload, qos, retain } of messages.filter(({ topic }) => topic.includes("/up/"))) {
    await client.publishAsync(topic, Buffer.from(payload), { qos, retain });
  }
  for (const [path, { desired: _, ...twin }] of statesOf("/"))
    expect(await answerAt(server, path), path).toMatchObject(twin);
  expect(await server.api(listProblems)).toEqual([]);
  expect(await recorded(server, "playtwin/v1/down/+/+/wanted")).toEqual([]);
});

test("the outbox that the release's SDK left is delivered whole", async () => {
  const [server, storage, { key, entries }] = [await started(), scratchDir(), releaseOutbox()];
  const folder = join(storage, "kart@offline", "outbox");
  mkdirSync(folder, { recursive: true });
  for (const [name, bytes] of entries) writeFileSync(join(folder, name), bytes);
  await connect({ url: server.mqttUrl, game: key.game, device: key.device, storage }).close();
  const { missing, events, timeline } = await recordedSession(server, key);
  expect({ missing, laps: events.map(({ data }) => data.lap) }).toEqual({ missing: 0, laps: [0, 1, 2, 3] });
  expect(timeline.range("profile").flatMap(({ value }) => [...value.ms])).toHaveLength(40);
  const { physics } = await server.api(getState, { params: key });
  expect(physics.bodies).toMatchObject([{ label: "Player", position: { x: expect.closeTo(3.9) } }]);
});
