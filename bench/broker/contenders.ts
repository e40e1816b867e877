import { spawn } from "node:child_process";
import { closeSync, openSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { getStore } from "../../shared/api/store.ts";
import {
  type ConsoleSetup,
  freePort,
  scratchDir,
  startConsole,
  type TestConsole,
} from "../../tests/support/console.ts";
import { startMosquitto } from "../../tests/support/mosquitto.ts";
import { ServerProcess } from "../../tests/support/server-process.ts";
import { until } from "../../tests/support/until.ts";
import { flood, type Load, topicOf } from "./flood.ts";
import { RawClient } from "./raw-client.ts";

const WARM_UP_MS = 400;
const TIMED_MS = 1500;

/** A broker under test, started for one load. */
export interface Contender {
  tcp: string;
  ws: string;
  /** Resolves once this many messages, counted from its start, are recorded and ready to be read. */
  caughtUp(messages: number): Promise<void>;
  close(): Promise<void>;
}

/** Resolves once a console has recorded this many messages, and has none left to commit, index or compact. */
export const indexed = ({ api }: TestConsole, messages: number): Promise<void> =>
  until(`the console to index ${messages} messages`, async () => {
    const store = await api(getStore);
    return store.messages === messages && store.backlogBytes === 0;
  });

export async function playtwin(setup?: ConsoleSetup): Promise<Contender> {
  const server = await startConsole(setup);
  return {
    tcp: server.mqttUrl,
    ws: server.wsUrl,
    caughtUp: (messages) => indexed(server, messages),
    close: () => server.close(),
  };
}

export async function stockAedes(): Promise<Contender> {
  const [tcpPort, wsPort] = await Promise.all([freePort(), freePort()]);
  const script = fileURLToPath(new URL("stock-aedes.ts", import.meta.url));
  const server = new ServerProcess([process.execPath, "--import", "tsx", script, `${tcpPort}`, `${wsPort}`]);
  await server.start(/ready/);
  return {
    tcp: `mqtt://127.0.0.1:${tcpPort}`,
    ws: `ws://127.0.0.1:${wsPort}`,
    caughtUp: async () => {},
    close: async () => void (await server.stop()),
  };
}

/** At its fastest: it saves nothing, and drops nothing, however far a subscriber falls behind. */
export async function bareMosquitto(): Promise<Contender> {
  const server = await startMosquitto((config) =>
    config.replace("persistence true", "").replace(/^max_queued_messages .*/m, "max_queued_messages 0"),
  );
  return { tcp: server.url, ws: server.wsUrl, caughtUp: async () => {}, close: () => server.close() };
}

/** With `mosquitto_sub` writing each message's time, topic and payload to a file, which it never syncs. */
export async function recordingMosquitto(load: Load): Promise<Contender> {
  const server = await bareMosquitto();
  const dir = scratchDir();
  const file = join(dir, "recording");
  const out = openSync(file, "w");
  const topic = topicOf(load, 0);
  const flags = [
    "-L",
    `${server.tcp}/${load.filter}`,
    "-t",
    "ready",
    "-q",
    `${load.qos}`,
    "-F",
    "%U %t %p",
    "--nodelay",
  ];
  const recorder = spawn("mosquitto_sub", flags, { stdio: ["ignore", out, "inherit"] });
  const marker = await RawClient.connect(server.tcp, "marker");
  marker.publish({ topic: "ready", payload: Buffer.from("."), qos: 0, retain: true });
  await until("mosquitto_sub to subscribe", () => statSync(file).size > 0);
  marker.close();
  const firstLineBytes = statSync(file).size;
  const lineBytes = firstLineBytes - "ready.".length + topic.length + load.payloadBytes;
  return {
    ...server,
    caughtUp: (messages) => until("mosquitto_sub", () => statSync(file).size === firstLineBytes + messages * lineBytes),
    async close() {
      recorder.kill("SIGKILL");
      closeSync(out);
      await server.close();
      rmSync(dir, { recursive: true });
    },
  };
}

/** Messages a second, from the first publish until all are acknowledged, delivered and recorded. It closes the broker. */
export async function throughput(
  broker: Contender,
  transport: "tcp" | "ws",
  load: Load,
): Promise<{ perSecond: number; generatorLoad: number }> {
  try {
    const warm = await flood(broker[transport], load, { durationMs: WARM_UP_MS });
    await broker.caughtUp(warm.messages);
    const { messages, startMs, generatorLoad } = await flood(broker[transport], load, { durationMs: TIMED_MS });
    await broker.caughtUp(warm.messages + messages);
    return { perSecond: (1000 * messages) / (performance.now() - startMs), generatorLoad };
  } finally {
    await broker.close();
  }
}
