// Follows the manual as a reader would. Whatever a page shows as code is run here, against a real console.
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { connectAsync } from "mqtt";
import { afterAll, beforeAll, expect, test } from "vitest";
import { lacks, programs } from "../../scripts/programs.ts";
import { createToken } from "../../shared/api/access.ts";
import { deviceLayer } from "../../shared/api/config.ts";
import { getTwin, listDevices } from "../../shared/api/devices.ts";
import { listProblems } from "../../shared/api/problems.ts";
import { getProfile } from "../../shared/api/profiles.ts";
import { downReaders, isUpKind, upKinds } from "../../shared/protocol/registry.ts";
import { downTopic, upTopic } from "../../shared/protocol/topics.ts";
import { glb, nameOf } from "../support/art.ts";
import { standingOf } from "../support/art-device.ts";
import { selfSigned } from "../support/certificate.ts";
import { CLI, freePort, scratchDir, startConsole } from "../support/console.ts";
import { minifiedGame } from "../support/minified-game.ts";
import { sessionSender } from "../support/profiled-session.ts";
import { blocksOf, pages, Reader } from "../support/reader.ts";
import { ServerProcess } from "../support/server-process.ts";
import { until } from "../support/until.ts";
import { startWebhook } from "../support/webhook.ts";

/** Not run here: the proxies' files, which tests/support/web-proxies.ts runs, and what needs root or Docker. */
const isForAServer = ({ language, code }) => ["nginx", "caddyfile"].includes(language) || /^(sudo|docker) /.test(code);
/** Not run: diagrams, the C# that needs Unity, and the commands that start this test run or the benchmarks. */
const isException = ({ language, code }) =>
  ["", "csharp"].includes(language) ||
  code
    .trim()
    .split("\n")
    .every((line) => /^(\w+=(\w+|"[^"]*") )*np[mx] /.test(line));
const snippetsOf = (page) => blocksOf(page).filter((block) => !isException(block) && !isForAServer(block));
const codeOf = (page, language) => snippetsOf(page).flatMap((block) => (block.language === language ? block.code : []));

let playtwin;
let client;
const twinOf = (game, device) => playtwin.api(getTwin, { params: { game, device } });
const boardAppears = (device) =>
  until("the board", () =>
    twinOf("my-game", device).then(
      ({ board }) => `${board.cells}` === "2,0,0,4",
      () => false,
    ),
  );
const send = (game, device, session) => sessionSender(client, { game, device, session });
const framesFrom = (t) => Array.from({ length: 60 }, (_, i) => ({ t: t + i * 16, ms: 16 }));

beforeAll(async () => {
  playtwin = await startConsole();
  client = await connectAsync(playtwin.mqttUrl);
});

afterAll(async () => {
  await client.endAsync();
  await playtwin.close();
});

/** Does what each block of a page says, in order. Resolves to what its commands printed. */
async function follow(page, reader) {
  let printed = "";
  for (const { language, code } of snippetsOf(page)) {
    if (language === "sh") printed += await reader.shell(code);
    else if (language === "text" || language === "js") reader.write(code);
    else if (!["ts", "json", "console"].includes(language)) throw new Error(`Nothing runs ${language} in ${page}.`);
  }
  return printed;
}

/** The snippets run in a Three.js game, which gives them what they take from the reader's own. */
async function playWith(page, reader, device) {
  const [members, statements] = [true, false].map((is) =>
    codeOf(page, "ts").filter((code) => /^\w+: /.test(code) === is),
  );
  const { stdout, stderr } =
    await reader.script(`import { Mesh, PerspectiveCamera, Scene, SphereGeometry } from "three";
    const scene = new Scene().add(Object.assign(new Mesh(new SphereGeometry(0.5)), { name: "Ball" }));
    const world = { setGravity: console.log };
    const [think, enemies] = [() => {}, []];
    ${statements.join("\n").replace("\n});", `\n${members.join(",")}${members.length > 0 ? "," : ""} device: "${device}" });`)}
    scene.updateMatrixWorld();
    scene.onAfterRender(undefined, scene, new PerspectiveCamera());
    await twin.close();`);
  expect([stdout, stderr]).toEqual([expect.stringMatching(/^[\d.]+\n/), ""]);
  const twin = await twinOf("my-game", device);
  expect(twin.physics.bodies).toMatchObject([{ label: "Ball" }]);
  expect(twin.manifest.config.properties.gravity.default).toBe(9.8);
  return twin;
}

/** For each page with snippets, what its reader has beforehand and what must come of it. */
const readings = {
  async "docs/config.md"(page, open) {
    // A console of its own, since the other pages' devices would take part in the rollout.
    const own = await startConsole();
    const bot = new ServerProcess([process.execPath, CLI, "bots", "--server", own.url, "--tags", "hall-a"]);
    try {
      await bot.start(/1 bot plays/);
      await until("the bot", async () => (await own.api(listDevices))[0]?.online);
      const printed = await follow(page, open({ "--hold 2m": "--hold 1s" }, own));
      expect(printed).toMatch(/1 applied.*theme +"dark".*tag hall-a.*The rollout is done.*done \{"moved"/s);
      const layer = () => own.api(deviceLayer.get, { params: { game: "my-game", device: "desk" } });
      await until("the layer that was published by hand", async () => (await layer()).values.gravity === 3.7);
    } finally {
      await Promise.all([bot.stop(), own.close()]);
    }
  },

  async "README.md"(page, open) {
    const reader = open({ "/desk/": "/readme/" });
    await follow(page, reader);
    await boardAppears("readme");
    await playWith(page, reader, "readme-game");
  },

  async "docs/sdk.md"(page, open) {
    const { manifest, session } = await playWith(page, open(), "sdk");
    expect(manifest.commands).toMatchObject([{ name: "spawn", args: { properties: { count: { default: 1 } } } }]);
    const { zones } = await playtwin.api(getProfile, { params: { game: "my-game", device: "sdk", session } });
    expect(zones.map(({ name }) => name)).toContain("AI");
  },

  // Phaser's and PixiJS's lines need a browser, where the Connect page's tests run the same calls.
  async "docs/2d.md"(page, open) {
    await open().script(`import Matter from "matter-js";
      import { connect } from "playtwin/sdk";
      const twin = connect({ url: "ws://127.0.0.1:4800/mqtt", game: "my-game", device: "matter" });
      ${codeOf(page, "js").find((code) => code.includes("mirrorMatter"))}
      Matter.Composite.add(engine.world, Matter.Bodies.circle(0, 0, 10, { label: "Ball" }));
      Matter.Engine.update(engine, 16);
      await twin.close();`);
    expect((await twinOf("my-game", "matter")).physics.bodies).toMatchObject([{ label: "Ball" }]);
  },

  async "docs/heat-maps.md"(page, open) {
    await open().script(`import { Object3D, Scene } from "three";
      import { connect } from "playtwin/sdk";
      const twin = connect({ url: "ws://127.0.0.1:4800/mqtt", game: "heated", device: "desk" });
      const [scene, player] = [new Scene(), new Object3D().translateZ(7)];
      ${codeOf(page, "js")}
      await twin.close();`);
    const { stdout } = await playtwin.cli("query", "SELECT name, x, y, z FROM events WHERE game = 'heated'");
    expect(stdout).toMatch(/^died +0 +0 +7$/m);
  },

  async "docs/vite.md"(page, open) {
    const reader = open();
    const [config, game] = codeOf(page, "js");
    mkdirSync(join(reader.dir, "node_modules"));
    symlinkSync(resolve("."), join(reader.dir, "node_modules/playtwin"));
    const files = { "vite.config.mjs": config, "index.html": `<script type="module">${game}</script>` };
    for (const [name, text] of Object.entries({ ...files, "package.json": '{"version":"1.4.0"}' }))
      writeFileSync(join(reader.dir, name), text);
    const printed = await reader.shell(
      `VITEST= ${resolve("node_modules/.bin/vite")} build\ngrep -rho "1\\.4\\.0-\\w*" dist`,
    );
    expect(printed).toMatch(/^1\.4\.0-\w+$/m);
  },

  async "docs/alerts.md"(page, open) {
    const webhook = await startWebhook();
    try {
      await follow(page, open({ "https://hooks.slack.com/services/...": `${webhook.url}/hook` }));
      const shown = JSON.parse(codeOf(page, "json")[0]);
      expect(webhook.taken("/hook").map((notice) => Object.keys(notice).sort())).toEqual([
        [...Object.keys(shown), "test"].sort(),
      ]);
    } finally {
      webhook.close();
    }
  },

  async "docs/protocol.md"(page, open) {
    await follow(page, open({ "/desk/": "/protocol/" }));
    await boardAppears("protocol");
    const examples = [...readFileSync(page, "utf8").matchAll(/(?<=^### (\w+)\n(?:(?!^### ).)*)^```json\n(.*?)```/gms)];
    expect(examples.map(([, , json]) => json)).toEqual(codeOf(page, "json"));
    // A picture is not JSON.
    expect([...new Set(examples.map(([, kind]) => kind)), "screen"].sort()).toEqual(
      [...upKinds, ...Object.keys(downReaders)].sort(),
    );
    for (const [, kind, json] of examples) {
      if (!isUpKind(kind)) expect(downReaders[kind](JSON.parse(json))).toMatchObject(JSON.parse(json));
      const topic = (isUpKind(kind) ? upTopic : downTopic)({ game: "plain", device: "desk" }, kind);
      await client.publishAsync(topic, json, { qos: 1 });
    }
    expect(JSON.stringify(await playtwin.api(listProblems))).not.toContain("/plain/");
    expect(await twinOf("plain", "desk")).toMatchObject({ physics: { bodies: [{ label: "Hero" }] } });
  },

  async "docs/assets.md"(page, open) {
    const [kart, file] = [glb(), join(scratchDir(), "kart.glb")];
    writeFileSync(file, kart);
    expect(await follow(page, open({ "/desk/": "/assets/", "kart.glb": file }))).toContain(nameOf(kart));
    expect(await standingOf(playtwin, "my-game", kart)).toBe("held");
  },

  async "docs/packed-forms.md"(page) {
    const [physics, profile] = codeOf(page, "json").map((json) => JSON.parse(json));
    const device = send("packed", "desk", "s1");
    await Promise.all([device.send("physics", physics), device.send("profile", profile)]);
    expect((await twinOf("packed", "desk")).physics).toMatchObject({
      step: 6,
      bodies: [{ id: 7, position: { y: 1.98 } }],
    });
    expect(await playtwin.api(getProfile, { params: { game: "packed", device: "desk", session: "s1" } })).toMatchObject(
      {
        frameMs: { max: 16 },
        zones: [{ name: "Update", selfMs: 2 }, { name: "AI" }],
      },
    );
  },

  async "docs/conformance.md"(page, open) {
    const reader = open({ "python3 examples": `${programs["python3-paho-mqtt"]()} ${resolve("examples")}` });
    expect(await follow(page, reader)).toMatch(/presence\/will.*config\/rejected.* 0 failed, 0 skipped/s);
  },

  async "docs/cli.md"(page, open) {
    await send("by-curl", "desk", "s1").send("status", { online: true });
    expect(await follow(page, open({ "my-game": "by-curl" }))).toMatch(/"version":1.*down\/by-curl\/desk\/config/s);
  },

  async "docs/games.md"(page, open) {
    const reader = open({ "--duration 60": "" });
    writeFileSync(join(reader.dir, "arena.json"), '[{"col":8,"row":3}]\n');
    expect(await follow(page, reader)).toMatch(/arena: .*4 bots play slingshot.*20 bots play 2048/s);
    expect(await twinOf("slingshot", "kiosk-4")).toMatchObject({ manifest: { dedupes: true } });
  },

  async "docs/profiler.md"(page, open) {
    for (const [i, build] of ["1.4.1", "1.4.2"].flatMap((build) => [build, build, build]).entries()) {
      const device = send("profiled", "desk", i === 0 ? "k3x9" : `s${i}`);
      await Promise.all([device.send("status", { online: true, build }), device.frames(framesFrom(61_000))]);
      await device.send("event", { name: "won", data: { score: i < 3 ? 100 : 200 } });
      await device.send("status", { online: false });
    }
    const reader = open({ slingshot: "profiled" });
    expect(await follow(page, reader)).toMatch(
      /No clear change.*100% to 100%.*Better: higher.*Wrote hitch.json.*Wrote frames.csv/s,
    );
    expect(readFileSync(join(reader.dir, "frames.csv"), "utf8").trim().split("\n")).toHaveLength(61);
  },

  async "docs/explore.md"(page, open) {
    expect(await follow(page, open())).toMatch(/\[\{"name":"Events".*\{"name":"Scores".*"game":"my-game"\}\]/);
  },

  async "docs/queries.md"(page, open) {
    const device = send("asked", "desk", "s1");
    await device.send("reported", { t: 0, rev: "easy-mode" });
    await device.send("physics", { t: 1000, bodies: [{ id: 1, label: "Player", position: { x: 31.5, y: 2 } }] });
    await device.frames([{ t: 1000, ms: 80 }]);
    await device.send("event", { t: 2000, name: "died", data: { x: 47, y: 12 } });
    await device.send("event", { t: 3000, name: "won", data: { score: 900 } });
    expect(await follow(page, open())).toMatch(
      /Wrote sessions.parquet.*"rows".*45 +10 +1.*easy-mode +900.*31.5 +2 +80/s,
    );
  },

  async "docs/errors.md"(page, open) {
    const { dist } = await minifiedGame();
    const printed = await follow(page, open({ "upload dist": `upload ${dist}` }));
    expect(printed).toMatch(/Uploaded 1 source map.*1\.4\.0 +1 .*Removed 1 source map/s);
  },

  async "docs/recordings.md"(page, open) {
    await send("2048", "desk", "k3x9").send("event", { t: 60_000, name: "hitch" });
    const reader = open();
    expect(await follow(page, reader)).toMatch(/Exported 1 messages to hitch.mcap.*Imported 0 of 1 .*Replayed 1 /s);
    const [line] = codeOf(page, "json");
    writeFileSync(join(reader.dir, "line.jsonl"), line);
    await reader.shell("playtwin import line.jsonl");
    expect(await (await fetch(`${playtwin.url}/api/messages?topic=a/b`)).text()).toBe(line);
  },

  async "docs/referee.md"(page, open) {
    const reader = open({ "my-game": "refereed" });
    const device = send("refereed", "desk", "k3x9");
    for (const score of [0, 1, 2]) await device.send("board", { seq: score, cols: 1, cells: [2], score });
    expect(await follow(page, reader)).toContain("Honest: all 3");
    const [shown] = codeOf(page, "console");
    await expect(reader.shell(shown.match(/(?<=^\$ ).*/gm).join("\n"))).rejects.toMatchObject({
      code: 1,
      stdout: reader.adapt(shown.replace(/^\$ .*\n/gm, "")),
    });
  },

  async "docs/storage.md"(page, open) {
    await send("kept", "desk", "s1").send("board", { cols: 1, cells: [8] });
    // The backup stands for the damaged folder, and its console has to be stopped for the repair.
    const reader = open({ "/var/lib/playtwin": "backups/monday", "/mnt/spare/playtwin": "repaired" });
    const boards = [];
    reader.onConsole = async (url) => {
      boards.push((await (await fetch(`${url}/api/devices/kept/desk`)).json()).board);
      await reader.close();
    };
    await follow(page, reader);
    expect(boards).toMatchObject([{ cells: [8] }, { cells: [8] }]);
  },

  async "docs/access.md"(page, open) {
    const { id } = await playtwin.api(createToken, { body: { role: "viewer" } });
    const [, cert, , key] = selfSigned().args;
    const reader = open({ "9f2c41d07be3": id, "fullchain.pem": cert, "key.pem": key });
    const urls = [];
    reader.onConsole = async (url) => urls.push(url);
    expect(await follow(page, reader)).toMatch(/^pt_\S+\npt_\S+\n.*qa.*kiosk-7.*Revoked/s);
    expect(urls.map((url) => new URL(url).protocol)).toEqual(["http:", "https:"]);
  },

  async "docs/deploy.md"(page, open) {
    const reader = open();
    const paths = [];
    reader.onConsole = async (url) => paths.push(new URL(url).pathname);
    await follow(page, reader);
    expect(paths).toEqual(["/tools/twin"]);
  },

  async "docs/doctor.md"(page, open) {
    expect(await follow(page, open())).toContain("It may read the topics of my-game/kiosk-7.");
  },

  async "docs/upstream.md"(page, open) {
    const [plain, websocket, secure] = await Promise.all([freePort(), freePort(), freePort()]);
    const reader = open({
      "127.0.0.1:1883": `127.0.0.1:${plain}`,
      "listener 1883": `listener ${plain}`,
      "listener 9001": `listener ${websocket}`,
      "8883 0.0.0.0": `${secure} 127.0.0.1`,
      "broker.example:8883": `127.0.0.1:${secure}`,
      // The console stands in for each node. tests/broker/cluster.test.ts runs the real ones.
      ...Object.fromEntries([1, 2, 3].map((n) => [`mqtt://n${n}:1883`, playtwin.mqttUrl])),
    });
    writeFileSync(join(reader.dir, "mosquitto.conf"), reader.adapt(readFileSync("mosquitto.conf", "utf8")));
    const made = dirname(selfSigned().cert);
    for (const name of ["cert.pem", "key.pem"]) writeFileSync(join(reader.dir, name), readFileSync(join(made, name)));
    const linked = [];
    reader.onConsole = async (url, line) => {
      await until(line, async () => (await (await fetch(`${url}/api/console`)).json()).upstream.connected);
      linked.push(line);
    };
    await follow(page, reader);
    expect(linked).toHaveLength(3);
    await reader.script(
      `import { connect } from "playtwin/sdk";\nconst twin = ${codeOf(page, "ts")}\nawait twin.flush();\nawait twin.close();`,
    );
    expect(await playtwin.api(listDevices, { query: { game: "red" } })).toHaveLength(1);
  },
};

test("every page with snippets is followed", () => {
  // These have tests of their own: tutorial.spec.ts, quotations.test.ts and reference.test.ts.
  const others = pages.filter((page) => !/tutorial|CONTRIBUTING|reference\//.test(page));
  expect(Object.keys(readings).sort()).toEqual(others.filter((page) => snippetsOf(page).length > 0).sort());
});

test("the reference has each route of a running console, and no other", async () => {
  const { paths } = await (await fetch(`${playtwin.url}/api/openapi.json`)).json();
  const routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method.toUpperCase()} ${path}`),
  );
  expect(
    readFileSync("docs/reference/http.md", "utf8")
      .match(/(?<=^### ).*/gm)
      .sort(),
  ).toEqual(routes.sort());
});

test("the manual's index leads to every page", () => {
  const index = readFileSync("docs/README.md", "utf8");
  const listed = (page) => page === "docs/README.md" || index.includes(`](${relative("docs", page)}`);
  expect(pages.filter((page) => page.startsWith("docs/") && !listed(page))).toEqual([]);
});

test
  .skipIf(lacks("curl", "mosquitto", "mosquitto-clients", "nats-server", "openssl", "python3-paho-mqtt"))
  .concurrent.for(Object.keys(readings))("the snippets of %s do what it says", (page, { onTestFinished }) =>
  readings[page](page, (standIns, running = playtwin) => {
    const reader = new Reader(running, standIns);
    onTestFinished(() => reader.close());
    return reader;
  }),
);

test("every link and picture in the manual leads somewhere", () => {
  const textOf = (file) => readFileSync(file, "utf8");
  const anchorOf = (title) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-");
  const anchorsOf = (file) =>
    textOf(file)
      .match(/(?<=^#+ ).*/gm)
      .map(anchorOf);
  const broken = pages.flatMap((file) =>
    [...textOf(file).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(file), path) : file;
      return existsSync(target) && (!anchor || anchorsOf(target).includes(anchor)) ? [] : `${file} ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});
