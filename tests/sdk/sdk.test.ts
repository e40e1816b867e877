import { execFile } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import mqtt, { type MqttClient } from "mqtt";
import { type ConnectOptions, connect } from "playtwin/sdk";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { botOptions } from "../../game-client/engine/connection.ts";
import { Slingshot } from "../../game-client/slingshot/game.ts";
import { loadPhysics } from "../../game-client/slingshot/rules/world.ts";
import { lacks } from "../../scripts/programs.ts";
import { getTwin } from "../../shared/api/devices.ts";
import { listProblems } from "../../shared/api/problems.ts";
import { getSession } from "../../shared/api/sessions.ts";
import { downTopic } from "../../shared/protocol/topics.ts";
import { worldOf } from "../../shared/world/world-steps.ts";
import { selfSigned } from "../support/certificate.ts";
import { freePort, scratchDir, startConsole, type TestConsole } from "../support/console.ts";
import { startProxy } from "../support/proxy.ts";
import { recordedSession } from "../support/recorded.ts";

const game = "sdk";
let server: TestConsole;
let operator: MqttClient;
let deadUrl: string;
/** Everything that devices publish, as a subscriber sees it. */
const heard: { device: string; kind: string; qos: number; payload: Buffer }[] = [];

beforeAll(async () => {
  server = await startConsole();
  deadUrl = `mqtt://127.0.0.1:${await freePort()}`;
  operator = await mqtt.connectAsync(server.mqttUrl);
  operator.on("message", (topic, payload, { qos }) => {
    const [device = "", kind = ""] = topic.split("/").slice(4);
    heard.push({ device, kind, qos, payload });
  });
  await operator.subscribeAsync(`playtwin/v1/up/${game}/#`, { qos: 2 });
});

afterAll(async () => {
  await operator.endAsync(true);
  await server.close();
});

function start<Config>(device: string, options: Partial<ConnectOptions<Config>> = {}) {
  const problems: string[] = [];
  const onProblem = (problem: string) => problems.push(problem);
  const twin = connect({ url: server.mqttUrl, game, device, storage: false, reconnectMs: 50, onProblem, ...options });
  onTestFinished(() => twin.close({ timeoutMs: 0 }));
  return {
    twin,
    problems,
    reaches: (state: string) => expect.poll(() => twin.connection.state).toBe(state),
    stored: () => recordedSession(server, { game, device, session: twin.session }),
  };
}

async function proxy(faults?: Parameters<typeof startProxy>[1]) {
  const started = await startProxy(server.mqttUrl, faults);
  onTestFinished(() => started.close());
  return started;
}

const twinOf = (device: string) => server.api(getTwin, { params: { game, device } });
const heardFrom = (device: string, kind: string) =>
  heard.filter((one) => one.device === device && one.kind === kind).map(({ payload }) => JSON.parse(`${payload}`));
const sendDown = (device: string, kind: string, payload: object, retain = false) =>
  operator.publishAsync(downTopic({ game, device }, kind), JSON.stringify(payload), { qos: 2, retain });
const upTo = (count: number): number[] => Array.from({ length: count }, (_, i) => i);

/** Runs a game in a process of its own. `twin` is connected already. */
function runGame(options: object, code: string, variables: Record<string, string> = {}) {
  const script = `import { connect } from "playtwin/sdk";
    const twin = connect(${JSON.stringify({ game, ...options })});
    process.stdout.write(twin.session);
    ${code}`;
  const env = { ...process.env, ...variables };
  return new Promise<{ stdout: string; stderr: string; failed: boolean }>((resolve) =>
    execFile(
      process.execPath,
      ["--input-type=module", "-e", script],
      { timeout: 30_000, env },
      (error, stdout, stderr) => resolve({ stdout, stderr, failed: Boolean(error) }),
    ),
  );
}

describe("telemetry", () => {
  test.each(["mqtt", "ws"])(
    "over %s every kind arrives at the game's own time, and close says offline",
    async (way) => {
      let clockMs = 5000;
      const url = way === "ws" ? server.wsUrl : server.mqttUrl;
      const { twin, stored } = start(way, { url, now: () => clockMs, build: "1.4.2", tags: ["hall-a"] });
      const body = { id: 1, shape: "ball", position: { x: 0, y: 0 } };
      twin.scene({ shapes: [{ name: "ball", type: "sphere", radius: 0.5 }] });
      for (const step of upTo(50)) {
        twin.profiler.beginFrame();
        body.position.x = step / 8;
        twin.physics({ step, bodies: [body] });
        twin.board({ cols: 1, cells: Uint16Array.of(step), t: "not the envelope's" });
        twin.profiler.endFrame();
        clockMs += 20;
      }
      twin.event("shot", { power: 0.8 });
      await twin.close();

      const { timeline, events, ...session } = await stored();
      expect(session).toMatchObject({ durationMs: 1000, missing: 0, build: "1.4.2", tags: ["hall-a"] });
      expect(events).toEqual([{ name: "shot", data: { power: 0.8 } }]);
      expect(timeline.range("board").map(({ t, value }) => [t, value.cells])).toEqual(
        upTo(50).map((i) => [i * 20, [i]]),
      );
      expect(
        worldOf(timeline)
          .steps(0, 1000)
          .map(({ t, values }) => [t, values[1]]),
      ).toEqual(upTo(50).map((i) => [i * 20, i / 8]));
      expect(timeline.range("physics")).toHaveLength(10);
      expect(timeline.range("profile").flatMap(({ value }) => [...value.ms])).toEqual(upTo(50).fill(20));
      expect(await twinOf(way)).toMatchObject({ online: false, scene: { shapes: [{ name: "ball" }] } });
      await expect.poll(() => heardFrom(way, "status").at(-1)).toMatchObject({ online: false, t: 1000 });
      const first = heard.filter(({ device }) => device === way).slice(0, 3);
      expect(first.map(({ kind }) => kind)).toEqual(["status", "manifest", "reported"]);
      expect(heardFrom(way, "manifest")).toMatchObject([{ forgets: true }]);
    },
  );

  test("bad input never throws: the rest is sent, and each loss is counted and told", async () => {
    const { twin, problems, stored } = start("bad-input");
    twin.event("unwritable", { toJSON: () => JSON.parse("not JSON") });
    twin.event("odd", { nan: Number.NaN, big: 2n ** 64n, map: new Map([["a", 1]]) });
    twin.physics({ bodies: [{ id: 1, position: { x: 1, y: 1 } }, { id: 2 } as never] });
    twin.mirrorThree(undefined as never);
    const bodies = [
      { id: 1, position: { x: Number.NaN, y: 0 } },
      { id: {} as never, label: "x".repeat(1000), position: { x: 2, y: 3, z: null as never }, angle: Infinity },
    ];
    twin.physics({ bodies });
    await twin.close();
    twin.event("too late");

    const lost = { nonFinite: 3, unreadable: 3 };
    expect(twin.lost).toEqual(lost);
    expect(problems.join("\n")).toMatch(/event\(\).*JSON.*"nan" was NaN.*physics\(\).*mirrorThree\(\)/s);
    expect((await stored()).events).toEqual([
      { name: "odd", data: { big: "18446744073709551616", map: { a: 1 } } },
      { name: "playtwin.lost", level: "warn", data: lost },
    ]);
    expect((await twinOf("bad-input")).physics?.bodies).toEqual([
      { id: "[object Object]", label: "x".repeat(256), position: { x: 2, y: 3 } },
    ]);
  });

  test("a misspelt option and an unreadable payload are named once, and the twin goes on", async () => {
    const { twin, problems } = start("slips", { onconfig() {}, url: `${server.url.replace("http", "ws")}/` } as never);
    for (const level of ["warning", "loud"]) twin.event("shot", {}, level as never);
    twin.board({ cols: 2, cells: [[1, 2]] as never });
    twin.board({ cols: 1, cells: [2] });
    await twin.close();
    expect(problems).toEqual(
      [/no option onconfig.*onConfig/, /event\(\).*level/, /board\(\).*cells/].map((text) =>
        expect.stringMatching(text),
      ),
    );
    expect((await twinOf("slips")).board).toMatchObject({ cells: [2] });
  });

  test.each([
    [{ device: "my desk" }, /option device: must be 1 to 64 characters/],
    [{ url: "http://127.0.0.1:1" }, /option url: must begin with ws:/],
    [{ url: "ws://" }, /option url: must name a host/],
    [{ maxQos: 0 as never }, /option maxQos/],
    [{ commands: { restart() {} } as never }, /option commands: .*`run`/],
  ])("option %j is named as the fault, and the game runs on its defaults", async (options, fault) => {
    const { twin, problems, reaches } = start("options", { ...options, config: z.object({ n: z.int().default(7) }) });
    await reaches("closed");
    twin.board({ cols: 1, cells: [2] });
    await twin.flush();
    expect([twin.config, problems]).toEqual([{ n: 7 }, [expect.stringMatching(fault)]]);
  });
});

test.each([undefined, null, "ws://127.0.0.1:1"])("connect(%j) says what it needs", async (options) => {
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  await connect(options as never).close();
  await expect.poll(() => warn.mock.calls).toEqual([[expect.stringMatching(/option url: is required, as in connect/)]]);
});

describe("the link", () => {
  test("heartbeats keep one conn, a cut fires the will, and the next connection has a new conn", async () => {
    const link = await proxy();
    const { reaches } = start("presence", { url: link.url, heartbeatMs: 20 });
    await expect.poll(() => heardFrom("presence", "status").length).toBeGreaterThan(2);
    const [{ conn }] = heardFrom("presence", "status");
    link.set({ outage: "refuse" });
    await expect.poll(() => heardFrom("presence", "status").at(-1)).toMatchObject({ online: false, conn });
    await reaches("offline");
    link.set({});
    await expect.poll(() => twinOf("presence")).toMatchObject({ online: true });
    await expect.poll(() => heardFrom("presence", "status").at(-1).conn).not.toBe(conn);
  });

  test("at QoS 1, over a list of addresses that die and links that are cut, no event is lost or doubled", async () => {
    const links = [
      await proxy({ seed: 7, cutAfterMs: [20, 120], delayMs: 2, jitterMs: 3 }),
      await proxy({ outage: "refuse" }),
    ];
    const { twin, stored } = start("failover", { url: [deadUrl, ...links.map(({ url }) => url)], maxQos: 1 });
    let sent = 0;
    const play = setInterval(() => twin.event("tick", sent++), 2);
    await expect.poll(() => links[0].accepted).toBeGreaterThan(5);
    links[0].set({ outage: "refuse" });
    links[1].set({});
    await expect.poll(() => twin.connection).toEqual({ state: "online", url: links[1].url });
    clearInterval(play);
    await twin.flush();
    expect((await stored()).events.map(({ data }) => data)).toEqual(upTo(sent));
    expect(new Set(heard.filter(({ device }) => device === "failover").map(({ qos }) => qos))).toEqual(new Set([1]));
  });

  test("a WebSocket address with an IPv6 host is tried as it was given", async () => {
    const { problems, reaches } = start("ipv6", { url: deadUrl.replace("mqtt://127.0.0.1", "ws://[::1]") });
    await reaches("offline");
    expect(problems).toEqual([]);
  });

  test("a device token is its password, and a refusal says so", async () => {
    const shared = await startConsole({ args: ["--auth"], token: "an-operator-token-for-tests" });
    onTestFinished(() => shared.close());
    const token = (await shared.cli("token", "create", "--role", "device", "--game", game, "--device", "mine")).stdout;
    await start("mine", { url: shared.wsUrl, token: token.trim() }).reaches("online");
    const { problems } = start("other", { url: shared.wsUrl, token: token.trim() });
    await expect.poll(() => problems).toEqual([expect.stringMatching(/refused device "other".*token/)]);
  });

  test.skipIf(lacks("openssl"))("wss and mqtts work with a trusted certificate, and another is named", async () => {
    const { cert, args } = selfSigned();
    const secure = await startConsole({ args });
    onTestFinished(() => secure.close());
    const play = `twin.event("shot"); await twin.flush(); console.error(twin.connection.state); await twin.close();`;
    await Promise.all(
      Object.entries({ wss: secure.wsUrl, mqtts: secure.mqttUrl }).map(async ([device, url]) => {
        expect(url.split(":")[0]).toBe(device);
        const { twin, problems } = start(`doubts-${device}`, { url });
        await expect.poll(() => problems).toEqual([expect.stringMatching(/self.signed.*NODE_EXTRA_CA_CERTS/)]);
        expect(twin.connection.state).toBe("offline");
        const trusting = await runGame({ url, device, storage: false }, play, { NODE_EXTRA_CA_CERTS: cert });
        expect(trusting).toMatchObject({ failed: false, stderr: "online\n" });
      }),
    );
  });

  test("of two runs with one device id the newer has it, and the older waits and then sends all it recorded", async () => {
    const storage = scratchDir();
    const older = start("twice", { storage });
    await older.reaches("online");
    const newer = start("twice", { storage });
    await older.reaches("standby");
    older.twin.event("meanwhile");
    await newer.reaches("online");
    await newer.twin.close();
    await older.twin.flush();
    expect(older.problems).toEqual([expect.stringContaining("give each its own device id")]);
    expect((await older.stored()).events).toEqual([{ name: "meanwhile" }]);
  });

  test("a run that closes in standby delivers what it recorded, and leaves the newer one alone", async () => {
    const storage = scratchDir();
    const older = start("courier", { storage });
    await older.reaches("online");
    const newer = start("courier", { storage });
    newer.twin.board({ cols: 1, cells: [4] });
    await Promise.all([older.reaches("standby"), newer.twin.flush()]);
    older.twin.board({ cols: 1, cells: [2] });
    await older.twin.close();
    expect(older.twin.connection).toEqual({ state: "closed" });
    expect((await older.stored()).messages.filter(({ topic }) => topic.endsWith("board"))).toMatchObject([
      { retain: false },
    ]);
    expect(await twinOf("courier")).toMatchObject({ online: true, session: newer.twin.session, board: { cells: [4] } });
    expect((await newer.stored()).timeline.range("status")).toHaveLength(1);
  });

  test("two machines that take one device id from each other say so, and the console names the cause", async () => {
    const rivals = [start("fought"), start("fought")];
    for (const { problems } of rivals)
      await expect.poll(() => problems.join()).toMatch(/"fought" keeps ending.*console's problems/);
    expect(JSON.stringify(await server.api(listProblems))).toContain("Two clients use this client id");
  });

  test("a link that keeps breaking is not blamed on a rival", async () => {
    const { problems } = start("flaky", { url: (await proxy({ cutAfterMs: [100, 150] })).url });
    await expect.poll(() => problems.join()).toMatch(/"flaky" keeps ending/);
    const ofConsole = (await server.api(listProblems)).filter(({ source }) => source.includes("flaky"));
    expect(JSON.stringify([problems, ofConsole])).not.toMatch(/another machine|Two clients/);
  });
});

describe("the outbox", () => {
  test("what a killed, crashed or closed game could not send arrives with the next run", async () => {
    const storage = scratchDir();
    const options = { url: deadUrl, device: "crash", storage, build: "1.2", tags: ["qa"] };
    const outbox = join(storage, `${game}@crash`, "outbox");
    const killed = await runGame(
      options,
      `twin.board({ cols: 1, cells: [2] });
       twin.event("before the kill");
       process.kill(process.pid, "SIGKILL");`,
    );
    const killedTime = Date.now();
    const [crashed, closed] = await Promise.all([
      runGame(options, `twin.physics({ bodies: [] }); setTimeout(() => { throw new Error("Boom"); });`),
      runGame(options, `twin.event("before closing"); await twin.close({ timeoutMs: 600_000 });`),
    ]);
    expect([killed.failed, crashed.failed, closed.failed]).toEqual([true, true, false]);
    expect(crashed.stderr).toContain("Boom");
    writeFileSync(join(outbox, "cut-off"), "half a record");

    const { twin, problems } = start("crash", { storage });
    await twin.close();
    const [first, second, third] = await Promise.all(
      [killed, crashed, closed].map(({ stdout: session }) =>
        recordedSession(server, { game, device: "crash", session }),
      ),
    );
    expect(first).toMatchObject({ missing: 0, events: [{ name: "before the kill" }] });
    const offline = await server.api(getSession, { params: { game, device: "crash", session: killed.stdout } });
    expect(offline).toMatchObject({ build: "1.2", tags: ["qa"], platform: expect.stringContaining("Node") });
    expect(offline.startedAt).toBeLessThan(killedTime);
    expect(first.messages.filter(({ retain }) => retain)).toEqual([]);
    expect(second.events).toMatchObject([{ level: "error", data: { message: "Boom", stack: expect.any(String) } }]);
    expect(second.kinds).toContain("physics");
    expect(third.events).toEqual([{ name: "before closing" }]);
    expect(await twinOf("crash")).toMatchObject({ session: twin.session, board: null });
    expect(problems).toEqual([expect.stringContaining("damaged")]);
    expect(readdirSync(outbox)).toEqual([]);
  });

  test("when it is full the oldest physics goes, every event stays, and the loss shows as a gap", async () => {
    const link = await proxy({ outage: "refuse" });
    let clockMs = 0;
    const { twin, reaches, stored } = start("full", { url: link.url, now: () => clockMs, maxOutboxBytes: 30_000 });
    await reaches("offline");
    for (; clockMs < 30_000; clockMs += 20) {
      twin.physics({ bodies: [{ id: 1, position: { x: clockMs, y: 0 } }] });
      if (clockMs % 1000 === 0) twin.event("second");
    }
    link.set({});
    await twin.close();

    const { gaps, missing, events, timeline } = await stored();
    expect(events.filter(({ name }) => name === "second")).toHaveLength(30);
    expect(gaps).toMatchObject([{ kind: "physics", fromSeq: 0 }]);
    expect(missing).toBe(twin.lost.outboxFull);
    expect(events.at(-1)).toEqual({ name: "playtwin.lost", level: "warn", data: twin.lost });
    expect(worldOf(timeline).steps(0, Infinity)).toHaveLength(1500 - missing * 5);
  });

  test("ten minutes of the slingshot offline lose nothing", async () => {
    const link = await proxy({ outage: "refuse" });
    let clockMs = 0;
    await loadPhysics();
    const options = { ...botOptions, url: link.url, device: "offline", now: () => clockMs, reconnectMs: 50 };
    // It shoots without a search, which would simulate sixteen shots for each one that it sends.
    const { twin, loop, computer } = new Slingshot(options, ({ turn }) => () => ({
      x: 9000,
      y: turn % 2 ? 9e3 : -9e3,
    }));
    computer.autoplay = true;
    await expect.poll(() => twin.connection.state).toBe("offline");
    for (; clockMs <= 600_000; clockMs += 20) loop.tick(clockMs);
    link.set({});
    await twin.close({ timeoutMs: 30_000 });

    const { missing, timeline } = await recordedSession(server, {
      game: "slingshot",
      device: "offline",
      session: twin.session,
    });
    expect([missing, twin.lost]).toEqual([0, {}]);
    expect(timeline.range("profile").flatMap(({ value }) => [...value.t])).toHaveLength(30_001);
    const steps = worldOf(timeline)
      .steps(0, Infinity)
      .map(({ step }) => step);
    expect(steps.length).toBeGreaterThan(1000);
    expect(steps).toEqual(upTo(steps.length));
  }, 180_000);
});

describe("config and commands", () => {
  const config = z.object({ gravity: z.number().min(0).max(30).default(9.8).describe("m/s²") });

  test("the manifest comes from the schemas, and a run with no network starts from the last good config", async () => {
    const storage = scratchDir();
    await sendDown("tuned", "config", { rev: "r1", values: { gravity: 3.7 } }, true);
    const commands = { jump: { description: "Jump", args: z.object({ height: z.number() }), run() {} } };
    const { twin } = start("tuned", { storage, config, commands });
    await expect.poll(() => heardFrom("tuned", "reported").at(-1)).toMatchObject({ rev: "r1", status: "applied" });
    expect(heardFrom("tuned", "manifest")).toMatchObject([
      {
        config: { properties: { gravity: { type: "number", maximum: 30, default: 9.8, description: "m/s²" } } },
        commands: [{ name: "jump", description: "Jump", args: { required: ["height"] } }],
        dedupes: true,
      },
    ]);
    await operator.publishAsync(downTopic({ game, device: "tuned" }, "config"), '{"values":{"gravity":3,7}}');
    await expect.poll(() => heardFrom("tuned", "reported").at(-1).error).toMatch(/not JSON/);
    await twin.close();
    expect(start("tuned", { url: deadUrl, storage, config }).twin.config).toEqual({ gravity: 3.7 });
  });

  test("a command runs once across repeats and runs, and a retained one never", async () => {
    const storage = scratchDir();
    const ran: string[] = [];
    const commands = {
      double: { args: z.object({ n: z.number() }), run: ({ n }) => ran.push("double") && n * 2 },
      hang: { run: () => new Promise(() => ran.push("hang")) },
      fail: { run: () => Promise.reject(new Error("No level is loaded")) },
      quit: { run: () => void first.twin.close() },
    };
    const send = (id: string, name: string, args?: object) => sendDown("obeys", "command", { id, name, args });
    const results = () => heardFrom("obeys", "result").map(({ id, ok, value, error }) => [id, ok, error ?? value]);
    await sendDown("obeys", "command", { id: "retained", name: "double", args: { n: 1 } }, true);
    const first = start("obeys", { storage, commands });
    await first.reaches("online");
    await send("a", "double", { n: 21 });
    await expect.poll(results).toHaveLength(1);
    for (const [id, name] of ["a double", "b hang", "b hang", "c fail", "d double", "e toString"].map((s) =>
      s.split(" "),
    )) {
      await send(id, name);
    }
    await expect.poll(results).toHaveLength(5);
    await send("f", "quit");
    await first.reaches("closed");

    await start("obeys", { storage, commands }).reaches("online");
    await send("a", "double", { n: 21 });
    await send("b", "hang");
    await expect.poll(results).toEqual([
      ["a", true, 42],
      ["a", true, 42],
      ["c", false, "No level is loaded"],
      ["d", false, expect.stringMatching(/^n: /)],
      ["e", false, expect.stringContaining('no command "toString"')],
      ["f", true, null],
      ["a", true, 42],
      ["b", false, expect.stringContaining("not run again")],
    ]);
    expect(ran).toEqual(["double", "hang"]);
  });

  test("with storage that cannot be written, telemetry flows and a command runs once in the session", async () => {
    let runs = 0;
    const storage = join(scratchDir(), "a-file");
    writeFileSync(storage, "");
    const { reaches, problems } = start("read-only", { storage, commands: { restart: { run: () => ++runs } } });
    await reaches("online");
    for (const results of [[{ value: 1 }], [{ value: 1 }, { value: 1 }]]) {
      await sendDown("read-only", "command", { id: "a", name: "restart" });
      await expect.poll(() => heardFrom("read-only", "result")).toMatchObject(results);
    }
    expect(heardFrom("read-only", "manifest")[0]).toMatchObject({ forgets: true });
    expect(problems.join()).toContain("kept in memory only");
  });
});
