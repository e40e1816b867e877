import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { chromium, expect, type Page, test } from "@playwright/test";
import mqtt from "mqtt";
import { createServer as createViteServer } from "vite";
import type * as sdk from "../../game-client/sdk/index.ts";
import { chromiumOptions } from "../../scripts/programs.ts";
import { getTwin, listDevices } from "../../shared/api/devices.ts";
import { downTopic } from "../../shared/protocol/topics.ts";
import { freePort, scratchDir, startConsole, type TestConsole } from "../support/console.ts";
import { startProxy } from "../support/proxy.ts";
import { recordedSession } from "../support/recorded.ts";

declare const Playtwin: typeof sdk;
declare const twin: sdk.Twin;

const game = "page";
let server: TestConsole;
let site: Server;
let siteUrl: string;

/** Says when it is hidden, and ends once it has been shown again. */
const hidingGame = () => `<script>
  const twin = Playtwin.connect({ url: "${server.wsUrl}", game: "${game}", device: "hiding", heartbeatMs: 100 });
  document.addEventListener("visibilitychange", () => {
    if (!document.hidden) return;
    twin.physics({ bodies: [] });
    twin.event("hidden");
    requestAnimationFrame(() => requestAnimationFrame(() => twin.close()));
  });
</script>`;

// A game's own site, with no bundler and on another origin than the console.
test.beforeAll(async () => {
  server = await startConsole();
  site = createServer(({ url = "" }, response) => {
    const [, library] = /^\/(three\.\w+\.js)$/.exec(url) ?? [];
    response.setHeader("content-type", library ? "text/javascript" : "text/html");
    if (url === "/no-workers") response.setHeader("content-security-policy", "worker-src 'none'");
    response.end(
      library
        ? readFileSync(`node_modules/three/build/${library}`)
        : `<script src="${server.url}/sdk/playtwin.js"></script>${url === "/hiding" ? hidingGame() : ""}`,
    );
  }).listen(0, "127.0.0.1");
  await once(site, "listening");
  siteUrl = `http://localhost:${(site.address() as AddressInfo).port}`;
});

test.afterAll(async () => {
  site.close().closeAllConnections();
  await server.close();
});

/** Loads the page and connects. Its `count` command counts its runs in localStorage. */
async function open(page: Page, device: string, url = server.wsUrl, path = "/", options = {}) {
  await page.goto(siteUrl + path);
  const session = await page.evaluate(
    (options) => {
      const count = { run: () => (localStorage.runs = Number(localStorage.runs ?? 0) + 1) };
      Object.assign(globalThis, { twin: Playtwin.connect({ ...options, commands: { count } }) });
      return twin.session;
    },
    { url, game, device, reconnectMs: 50, heartbeatMs: 100, ...options },
  );
  return {
    reaches: (state: string) => expect.poll(() => page.evaluate(() => twin.connection.state)).toBe(state),
    stored: () => recordedSession(server, { game, device, session }),
  };
}

test("from a script tag it measures frames, heap, long frames, Three.js and errors with no further code", async ({
  page,
}) => {
  // A busy browser tells of a long frame late, so the frames are kept. An error sends them, so it waits until then.
  const { stored } = await open(page, "plain", server.wsUrl, "/", { profileBatchMs: 60_000 });
  await page.addScriptTag({
    type: "module",
    content: `import * as THREE from "/three.module.js";
      const renderer = new THREE.WebGLRenderer();
      const box = new THREE.Mesh(new THREE.BoxGeometry());
      const scene = new THREE.Scene().add(box);
      const camera = new THREE.PerspectiveCamera();
      box.position.z = -5;
      twin.mirrorThree(scene);
      let frame = 0;
      let hitchAt = Infinity;
      let isHitchTold = false;
      new PerformanceObserver((list) => {
        isHitchTold ||= list.getEntries().some((one) => one.startTime + one.duration > hitchAt);
      }).observe({ type: "long-animation-frame" });
      renderer.setAnimationLoop(() => {
        if (frame === 10 && !isHitchTold) return;
        box.position.x = Math.min(1, ++frame / 10);
        renderer.render(scene, camera);
        if (frame === 10) hitchAt = performance.now() + 100;
        if (frame === 10) for (const end = performance.now() + 150; performance.now() < end; );
        if (frame === 12) setTimeout(() => { throw new Error("Boom"); });
        if (frame === 14) Promise.reject("Nobody listens");
        if (frame === 30) document.title = "Done";
      });`,
  });
  await expect(page).toHaveTitle("Done");
  expect(page.workers()).toHaveLength(2);
  await page.evaluate(() => twin.close());
  await expect.poll(() => page.workers()).toEqual([]);

  const { timeline, events } = await stored();
  const batches = timeline.range("profile").map(({ value }) => value);
  const most = (name: string): number =>
    Math.max(...batches.flatMap(({ counters }) => [...(counters.get(name) ?? [])]).filter(Number.isFinite));
  expect(Math.max(...batches.flatMap(({ ms }) => [...ms]))).toBeGreaterThanOrEqual(149);
  expect(["drawCalls", "triangles", "geometries"].map(most)).toEqual([1, 12, 1]);
  expect(most("textures")).toBeGreaterThanOrEqual(0);
  expect(most("heapBytes")).toBeGreaterThan(1e6);
  expect(most("longFrameMs")).toBeGreaterThanOrEqual(149);
  expect(events).toMatchObject([
    { level: "error", data: { message: "Boom" } },
    { data: { message: "Nobody listens" } },
  ]);
  expect(await server.api(getTwin, { params: { game, device: "plain" } })).toMatchObject({
    online: false,
    physics: { camera: { fov: 50 }, bodies: [{ position: { x: 1, y: 0, z: -5 } }] },
  });
});

test("the outbox, the config and command ids survive a reload, and a second tab takes turns", async ({
  page,
  context,
}) => {
  const link = await startProxy(server.wsUrl);
  const operator = await mqtt.connectAsync(server.mqttUrl);
  const sendDown = (kind: string, payload: object) =>
    operator.publishAsync(downTopic({ game, device: "tabs" }, kind), JSON.stringify(payload), { qos: 2 });
  const results = async (run: typeof first) =>
    (await run.stored()).timeline.range("result").map(({ value }) => value.value);

  const first = await open(page, "tabs", link.url);
  await first.reaches("online");
  // The page is online before the console has its session, and a poll ends at the first request that fails.
  await page.evaluate(() => twin.flush());
  await sendDown("config", { rev: "r1", values: { gravity: 3.7 } });
  await sendDown("command", { id: "a", name: "count" });
  await expect.poll(() => results(first)).toEqual([1]);
  link.set({ outage: "refuse" });
  await first.reaches("offline");
  await page.evaluate(() => twin.event("offline"));
  const savedChunks = `new Promise((resolve) => {
    indexedDB.open("playtwin/page/tabs").onsuccess = ({ target }) =>
      (target.result.transaction("outbox").objectStore("outbox").getAll().onsuccess = ({ target }) =>
        resolve(target.result.map((chunk) => new TextDecoder().decode(chunk)).join()));
  })`;
  await expect.poll(() => page.evaluate(savedChunks)).toContain('"offline"');

  const second = await open(page, "tabs", link.url);
  expect(await page.evaluate(() => twin.config)).toEqual({ gravity: 3.7 });
  link.set({});
  await page.evaluate(() => twin.flush());
  expect((await first.stored()).events).toEqual([{ name: "offline" }]);
  await sendDown("command", { id: "a", name: "count" });
  await sendDown("command", { id: "b", name: "count" });
  await expect.poll(() => results(second)).toEqual([1, 2]);

  const otherTab = await context.newPage();
  await (await open(otherTab, "tabs")).reaches("online");
  await second.reaches("standby");
  await otherTab.close();
  await second.reaches("online");
  await operator.endAsync();
  await link.close();
});

test("a hidden tab keeps sending, and its hidden time is a pause", async () => {
  // Playwright keeps its own pages visible and unthrottled, so these tabs are opened past it.
  const browser = await chromium.launch({
    ...chromiumOptions(),
    channel: "chromium",
    ignoreDefaultArgs: ["--disable-background-timer-throttling", "--disable-renderer-backgrounding"],
  });
  try {
    const tabs = await browser.newBrowserCDPSession();
    const { targetId } = await tabs.send("Target.createTarget", { url: `${siteUrl}/hiding` });
    const device = async () => (await server.api(listDevices)).find(({ device }) => device === "hiding");
    await expect.poll(device).toMatchObject({ online: true });
    const session = (await device())?.session ?? "";
    const stored = () => recordedSession(server, { game, device: "hiding", session });

    await tabs.send("Target.createTarget", { url: "about:blank" });
    await expect
      .poll(stored)
      .toMatchObject({ events: [{ name: "hidden" }], kinds: expect.arrayContaining(["physics"]) });
    const [{ t: hiddenT }] = (await stored()).timeline.range("event");
    await expect.poll(async () => (await stored()).timeline.range("status", hiddenT + 300).length).toBeGreaterThan(0);
    await expect.poll(device).toMatchObject({ online: true, activity: "hidden", fps: [] });
    await tabs.send("Target.activateTarget", { targetId });
    // Not `online: false`, which also holds while three of its quick heartbeats are late.
    await expect.poll(device).toMatchObject({ presence: "offline" });

    const batches = (await stored()).timeline.range("profile").map(({ value }) => value);
    const pauses = batches.flatMap((batch) => batch.pauses).filter(({ t, ms }) => t <= hiddenT && ms > 0);
    expect(pauses).toMatchObject([{ reason: "hidden" }]);
    expect(pauses[0].t + pauses[0].ms).toBeGreaterThanOrEqual(hiddenT + 300);
    const [nextFrameT] = batches.flatMap(({ t }) => [...t]).filter((t) => t > pauses[0].t);
    expect(nextFrameT).toBeGreaterThan(hiddenT + 300);
  } finally {
    await browser.close();
  }
});

test("a page that forbids workers is told why there is no twin", async ({ page }) => {
  await (await open(page, "strict", server.wsUrl, "/no-workers")).reaches("closed");
  expect(await page.evaluate(() => twin.connection.reason)).toContain("worker-src blob:");
});

test("the example of 2,000 bodies runs under Vite and is mirrored", async ({ page }) => {
  const port = await freePort();
  const vite = await createViteServer({
    root: "examples/falling-bodies",
    cacheDir: scratchDir(),
    logLevel: "warn",
    server: { host: "127.0.0.1", port, watch: null },
  });
  await vite.listen();
  try {
    await page.setViewportSize({ width: 320, height: 180 });
    await page.goto(`http://127.0.0.1:${port}/?url=${server.wsUrl}`);
    await expect(page.locator("output")).toHaveText("Playtwin: online", { timeout: 60_000 });
    const mirrored = async () => {
      const params = (await server.api(listDevices)).find((device) => device.game === "falling-bodies");
      const { physics, scene } = params ? await server.api(getTwin, { params }) : {};
      return [physics?.bodies.filter(({ velocity }) => (velocity?.y ?? 0) < 0).length, scene?.shapes?.length];
    };
    await expect.poll(mirrored).toEqual([2000, 6]);
  } finally {
    await page.close();
    await vite.close();
  }
});
