import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, createReadStream, openSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { programs } from "../../scripts/programs.ts";
import { listSessions } from "../../shared/api/sessions.ts";
import { getStore } from "../../shared/api/store.ts";
import { upTopic } from "../../shared/protocol/topics.ts";
import type { TestConsole } from "../../tests/support/console.ts";
import type { TestMosquitto } from "../../tests/support/mosquitto.ts";
import { RawClient } from "../broker/raw-client.ts";
import { ID_DIGITS, unixNow, within } from "./fleet.ts";
import { type Kind, kinds } from "./scripts.ts";

const SETTLE_MS = 1500;

/** `kind` is an index into `kinds`, and `time` is in Unix milliseconds. */
export type OnDelivery = (device: number, kind: number, time: number) => void;

/** A broker that records, with one subscriber to all of a game's telemetry. */
export interface Stack {
  url: string;
  /** Starts the subscriber. The result ends it, and resolves to how many messages were recorded. */
  watch(game: string, onDelivery: OnDelivery): Promise<(expected: number) => Promise<number>>;
}

const filterOf = (game: string): string => upTopic({ game, device: "+" }, "+");

/** How many messages of a game are in the console's catalogue, once it has caught up. Throws if any is missing. */
export async function catalogued({ api }: TestConsole, game: string): Promise<number> {
  await within(30_000, async () => (await api(getStore)).backlogBytes === 0);
  const sessions = await api(listSessions, { query: { game } });
  if (sessions.some((session) => session.missing > 0)) throw new Error(`A session of ${game} has a gap.`);
  return sessions.reduce((sum, session) => sum + session.messages, 0);
}

export const playtwinStack = (console: TestConsole): Stack => ({
  url: console.mqttUrl,
  async watch(game, onDelivery) {
    const watcher = await RawClient.connect(console.mqttUrl, `${game}-watcher`);
    await watcher.subscribe(filterOf(game), 1);
    const lastLetters = kinds.map((kind) => kind.charCodeAt(kind.length - 1));
    let delivered = 0;
    watcher.onMessage = (bytes, start) => {
      // Before the payload stand the topic, which ends in device and kind, and a message id of two bytes.
      const kind = lastLetters.indexOf(bytes[start - 3] ?? 0);
      const deviceEnd = start - 3 - (kinds[kind]?.length ?? 0);
      onDelivery(Number(bytes.toString("latin1", deviceEnd - ID_DIGITS, deviceEnd)), kind, unixNow());
      delivered++;
    };
    return async (expected) => {
      await within(SETTLE_MS, () => delivered >= expected);
      watcher.close();
      return catalogued(console, game);
    };
  },
});

/** mosquitto_sub is both the recorder and the subscriber whose delay counts: it writes the time of each delivery. */
export const handMadeStack = (mosquitto: TestMosquitto): Stack => ({
  url: mosquitto.url,
  async watch(game, onDelivery) {
    const file = join(mosquitto.dir, `${game}.txt`);
    const output = openSync(file, "w");
    const program = programs["mosquitto-clients"]()?.replace(/pub$/, "sub") ?? "";
    const args = ["-h", "127.0.0.1", "-p", `${mosquitto.port}`, "-t", filterOf(game), "-q", "1", "--nodelay"];
    const recorder = spawn(program, [...args, "-F", "%U %t %p", "-W", "120"], { stdio: ["ignore", output, "ignore"] });
    const ended = once(recorder, "exit");
    closeSync(output);
    const probe = await RawClient.connect(mosquitto.url, `${game}-probe`);
    await within(5000, () => {
      probe.publish({ topic: upTopic({ game, device: "x" }, "probe"), payload: Buffer.of(48), qos: 0, retain: false });
      return statSync(file).size > 0;
    });
    probe.close();
    return async () => {
      const sizes: number[] = [];
      await within(SETTLE_MS, () => sizes.push(statSync(file).size) > 5 && sizes.at(-1) === sizes.at(-6));
      recorder.kill("SIGKILL");
      await ended;
      let recorded = 0;
      for await (const line of createInterface({ input: createReadStream(file, "latin1") })) {
        const [, seconds, device, name] = /^(\S+) \S+\/(\d+)\/(\w+) /.exec(line) ?? [];
        const kind = kinds.indexOf(name as Kind);
        if (kind < 0) continue;
        onDelivery(Number(device), kind, Number(seconds) * 1000);
        recorded++;
      }
      rmSync(file);
      return recorded;
    };
  },
});
