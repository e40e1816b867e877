import AxeBuilder from "@axe-core/playwright";
import { expect } from "@playwright/test";
import { connectAsync } from "mqtt";
import { loadedKilobytes } from "../../bench/dashboard/probe.ts";
import { lacks } from "../../scripts/programs.ts";
import { getConsole } from "../../shared/api/console.ts";
import { putVerdict } from "../../shared/api/verdicts.ts";
import { startConsole } from "../support/console.ts";
import { test } from "../support/saving-data.ts";

test.skip(lacks("chromium"));

const HOUR_MS = 3_600_000;
let playtwin;
let client;

const send = (path, ...payloads) =>
  Promise.all(
    payloads.map((one) =>
      client.publishAsync(`playtwin/v1/up/${path}`, JSON.stringify({ session: "s", ...one }), { qos: 1 }),
    ),
  );
const button = (page, name) => page.getByRole("button", { name, exact: true });
const time = (page) => page.getByRole("status", { name: "Time" });

async function expectAccessible(page) {
  const { violations } = await new AxeBuilder({ page })
    .setLegacyMode()
    .options({ resultTypes: ["violations"] })
    .analyze();
  expect(violations.filter(({ impact }) => impact === "serious" || impact === "critical")).toEqual([]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth)).toBe(true);
}

/** In the light theme at 1280x720, and then in the dark one on a phone. */
async function expectAccessibleEverywhere(page) {
  await expectAccessible(page);
  await button(page, "Use the dark theme").click();
  await page.setViewportSize({ width: 390, height: 760 });
  await expect(page.getByRole("navigation")).toHaveCSS("position", "fixed");
  await expectAccessible(page);
}

test.beforeAll(async () => {
  playtwin = await startConsole();
  client = await connectAsync(playtwin.mqttUrl, { reconnectPeriod: 0 });
});

test.afterAll(async () => {
  await client.endAsync(true);
  await playtwin.close();
});

test("the fleet is filtered, sorted by trouble, selected and forgotten, and shows problems", async ({ page }) => {
  await page.goto(playtwin.url);
  await expect(page.getByText("No devices yet")).toBeVisible();
  const cards = page.getByRole("list", { name: "Devices" }).getByRole("listitem");
  await Promise.all(Array.from({ length: 300 }, (_, i) => send(`hall/k${i}/board`, { cols: 2, cells: [2, 0, 0, 4] })));
  await Promise.all(Array.from({ length: 300 }, (_, i) => send(`hall/k${i}/status`, { online: true })));
  await send("hall/k7/status", { online: true, heartbeatMs: 1, build: "1.4.2", tags: ["door"] });
  await send("hall/k8/event", { name: "crash", level: "error" });
  const drawing = setInterval(() => send("hall/k8/profile", { frames: Array(25).fill({ ms: 20 }) }), 500).unref();
  page.once("close", () => clearInterval(drawing));
  await send("hall/k9/event", { name: "a", seq: 0 }, { name: "b", seq: 4 });
  await send("hall/k1/board", { cols: 2, cells: [{}, 0] });
  await expect(page.getByText("3 in trouble")).toBeVisible();
  await expect(page.locator("canvas")).toHaveCount(1);
  expect(await loadedKilobytes(page)).toBeLessThan(600);
  expect(await cards.count()).toBeLessThan(80);

  await page.getByLabel("Sort").selectOption("trouble");
  await page.getByLabel("Show", { exact: true }).selectOption("trouble");
  await expect(cards).toHaveText([/k7.*Stale.*1\.4\.2/, /k8.*Live.*50 fps.*1 error/, /k9.*3 lost/]);
  await page.getByLabel("Select hall/k7").check();
  await page.getByLabel("Select hall/k9").click({ modifiers: ["Shift"] });
  await button(page, "Configure").click();
  await expect(page.getByRole("dialog", { name: "Configure 3 devices of hall" })).toBeVisible();
  await page.keyboard.press("Escape");
  await page.getByLabel("Filter the devices").fill("DOOR");
  await expect(page).toHaveURL(/sort=trouble&show=trouble&q=DOOR/);
  await button(page, "Forget").click();
  await button(page.getByRole("dialog", { name: "Forget 1 device?" }), "Forget").click();
  await button(page, "Show all devices").waitFor();
  await page.getByLabel("Filter the devices").fill("");
  await expect(cards).toHaveCount(2);

  await button(page, "1 problem").click();
  await expect(page.getByRole("dialog")).toContainText(/hall\/k1\/board.*cells\[0\]/);
  await button(page, "Clear all").click();
  await expect(page.getByRole("dialog")).toContainText("No problems");
  await page.keyboard.press("Escape");
  await expectAccessibleEverywhere(page);
});

test("a config and a command reach the devices selected on the wall, and no other", async ({ page }) => {
  const manifest = { config: { properties: { gravity: { type: "number" } } }, commands: [{ name: "restart" }] };
  const heard = [];
  client.on("message", (topic, payload) => {
    const { values, name } = JSON.parse(payload);
    if (name || "gravity" in values) heard.push(`${topic.split("/")[4]} ${name ?? values.gravity}`);
  });
  await client.subscribeAsync("playtwin/v1/down/arcade/#");
  for (const device of ["a", "b", "c"]) {
    await send(`arcade/${device}/manifest`, manifest);
    await send(`arcade/${device}/status`, { online: true });
  }
  await page.goto(`${playtwin.url}/?game=arcade`);
  await expect(page.getByText("No board or bodies")).toHaveCount(3);
  for (const device of ["a", "c"]) await page.getByLabel(`Select arcade/${device}`).check();
  await button(page, "Configure").click();
  await page.getByLabel("gravity", { exact: true }).fill("3.7");
  await button(page, "Send").click();
  await expect.poll(() => heard.toSorted()).toEqual(["a 3.7", "c 3.7"]);
  await button(page, "Close").click();
  await button(page, "Command").click();
  await page.getByRole("button", { name: /^restart/ }).click();
  await page.getByRole("button", { name: /^Send/ }).click();
  await expect.poll(() => heard.toSorted()).toEqual(["a 3.7", "a restart", "c 3.7", "c restart"]);
});

test("a page's code is fetched, gzipped, while the pointer is on its link", async ({ page }) => {
  await page.goto(`${playtwin.url}/nowhere`);
  const responses = [];
  page.on("response", (response) => /topics-page.*\.js$/.test(response.url()) && responses.push(response));
  await expect(async () => {
    await page.mouse.move(0, 400);
    await page.getByRole("link", { name: "Topics" }).hover();
    expect(responses[0]?.headers()["content-encoding"]).toBe("gzip");
  }).toPass();
});

test("an open dashboard fetches the other pages' code by itself", async ({ browser }) => {
  const page = await browser.newPage();
  // Explore's SQL editor is behind the code of its page, and of its mode.
  const last = page.waitForResponse(/\/editor-[^/]*\.js$/);
  await page.goto(`${playtwin.url}/nowhere`);
  await last;
  await page.route(/\.js$/, (route) => route.abort());
  await page.getByRole("link", { name: "Connect" }).click();
  await expect(page.getByRole("heading", { name: "Add your game" })).toBeVisible();
  await page.close();
});

test("an icon names itself to the pointer and to the keyboard", async ({ page }) => {
  await page.goto(`${playtwin.url}/nowhere`);
  const [icon, tip] = [button(page, "Use the dark theme"), page.getByRole("tooltip")];
  await icon.hover();
  await expect(tip).toHaveText("Use the dark theme");
  await page.mouse.move(0, 400);
  await expect(tip).toHaveCount(0);
  await icon.press("Shift+Tab");
  await page.keyboard.press("Tab");
  await expect(tip).toHaveText("Use the dark theme");
  await page.keyboard.press("Escape");
  await expect(tip).toHaveCount(0);
});

test("without WebGL the pages say so, and a board is a table", async ({ page }) => {
  await page.addInitScript(() => {
    const { getContext } = HTMLCanvasElement.prototype;
    HTMLCanvasElement.prototype.getContext = function (kind, options) {
      return kind === "webgl2" ? null : getContext.call(this, kind, options);
    };
  });
  await send("plain/desk/board", { cols: 2, cells: [2, "wall"] });
  await page.goto(`${playtwin.url}/?game=plain`);
  await expect(page.getByText("no WebGL 2, so the miniatures are not drawn")).toBeVisible();
  await page.getByRole("link", { name: "desk" }).click();
  await expect(page.getByText("no WebGL 2, so the twin is not drawn")).toBeVisible();
  await expect(page.getByRole("gridcell", { name: "wall" })).toBeInViewport({ ratio: 1 });
});

test("frame times are summed up only once they are all loaded, beside an empty twin", async ({ page }) => {
  await send("slow/run/profile", { t: 0, frames: [{ ms: 300 }] }, { t: 4000, frames: [{ ms: 100 }] });
  await send("slow/run/event", { t: 40_000, name: "quit" });
  let release;
  const held = new Promise((resolve) => {
    release = resolve;
  });
  await page.route(/[?&]from=0&/, (route) => held.then(() => route.continue()));
  await page.goto(`${playtwin.url}/sessions/slow/run/s?t=5000`);
  await expect(page.getByRole("figure", { name: "Frame times" }).locator("svg path")).toBeAttached();
  await expect(page.getByRole("tabpanel")).toContainText("Frame timeLoading…");
  release();
  await expect(page.getByRole("tabpanel")).toContainText("5 fps · worst 300 ms");
  await page.keyboard.press("End");
  await expect(page.getByRole("tabpanel")).toContainText("No frames from 0:25 to 0:40");
  await expect(page.getByRole("region", { name: "Twin" })).toContainText("Nothing to mirror yet");
});

test("a session that grew between two visits opens at its new end, on the same canvas", async ({ page }) => {
  await send("grown/run/board", { t: 1000, cols: 1, cells: [2] });
  await send("grown/run/status", { t: 1000, session: "next", online: true });
  await page.goto(`${playtwin.url}/sessions/grown/run/s`);
  await expect(page.getByRole("gridcell")).toHaveText("2");
  const canvas = await page.getByRole("region", { name: "Twin" }).locator("canvas").elementHandle();
  await page.getByRole("link", { name: "Connect" }).click();
  await page.getByRole("heading", { name: "Add your game" }).waitFor();
  await send("grown/run/board", { t: 120_000, cols: 1, cells: [4] });
  await page.goBack();
  await expect(page.getByRole("gridcell")).toHaveText("4");
  expect(await canvas.evaluate((element) => element.isConnected)).toBe(true);
});

test("a page needs few files, and a session's state does not wait for the code that draws it", async ({ page }) => {
  await send("early/run/board", { t: 1000, cols: 1, cells: [2] });
  await page.goto(`${playtwin.url}/nowhere`);
  await expect(page.getByText("There is no page")).toBeVisible();
  const files = [];
  page.on("request", (request) => /\.(js|css)$/.test(request.url()) && files.push(request.url()));
  await page.getByRole("link", { name: "Sessions" }).click();
  await expect(page.locator("tbody tr").first()).toBeVisible();
  expect(files.length).toBeLessThan(15);

  let release;
  const held = new Promise((resolve) => (release = resolve));
  await page.route(/\/three[^/]*\.js$/, (route) => held.then(() => route.continue()));
  await page.goto(`${playtwin.url}/sessions/early/run/s`, { waitUntil: "commit" });
  const canvas = page.getByRole("region", { name: "Twin" }).locator("canvas");
  await expect(page.getByRole("gridcell")).toHaveText("2");
  await expect(canvas).toHaveCount(0);
  release();
  await expect(canvas).toBeVisible();
});

test("the store's and the upstream link's states are announced, and a viewer changes nothing", async ({ page }) => {
  await send("hall/k0/board", { cols: 1, cells: [2] });
  const real = await playtwin.api(getConsole);
  let answer;
  await page.route("**/api/console", (route) => route.fulfill({ json: { ...real, ...answer } }));
  const store = (state) => ({ store: { ...real.store, bytes: 8 * 2 ** 30, state } });
  const upstream = { url: "mqtt://hall:1883", connected: false, error: "It refused the login." };
  for (const [change, text] of [
    [store("nearCap"), /near its cap.*8 GB of 10 GB/],
    [store("trimming"), /being trimmed/],
    [store("diskFull"), /disk is full/],
    [{ upstream, role: "viewer" }, /mqtt:\/\/hall:1883.*refused the login/],
  ]) {
    answer = change;
    await page.goto(`${playtwin.url}/?q=k0`);
    await expect(page.getByRole("alert")).toHaveText(text);
  }
  await page.getByLabel("Select hall/k0").check();
  for (const name of ["Configure", "Command", "Forget"]) await expect(button(page, name)).toBeDisabled();
});

test("ten hours are walked by keyboard, zoomed, looped and linked to", async ({ page, context }) => {
  const board = (seq, t) => ({ seq, t, cols: 2, cells: [seq + 1, "<b>"], score: seq });
  await send(
    "long/run/board",
    board(0, 0),
    board(1, 2 * HOUR_MS),
    board(2, 3 * HOUR_MS),
    board(6, 5 * HOUR_MS),
    board(7, 10 * HOUR_MS),
  );
  await send(
    "long/run/event",
    { t: HOUR_MS, name: "boss", data: { hp: 7 } },
    { t: 6 * HOUR_MS, name: "crash", level: "error" },
  );
  await send("long/run/reported", { t: 7 * HOUR_MS, rev: "a", values: { gravity: 3.7 } });
  await send("long/run/result", { t: 8 * HOUR_MS, id: "c", ok: true, name: "restart" });
  await send("long/run/profile", {
    t: 0,
    frames: [{ ms: 16 }],
    pauses: [{ t: 9 * HOUR_MS, ms: HOUR_MS / 2, reason: "hidden" }],
  });
  const divergence = { kind: "board", seq: 1, t: 2 * HOUR_MS, reason: "No move gives it.", expected: "4", actual: "2" };
  const body = {
    outcome: "diverged",
    referee: "long",
    untilT: 0,
    checked: 1,
    uncheckedCount: 0,
    unchecked: [],
    divergence,
  };
  await playtwin.api(putVerdict, { params: { game: "long", device: "run", session: "s" }, body });
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.goto(`${playtwin.url}/sessions/long/run/s?t=0&panel=events`);
  const cells = page.getByRole("grid", { name: "Board" }).getByRole("gridcell");
  await expect(page.getByRole("tabpanel").getByRole("button")).toHaveText([
    /boss/,
    /crash/,
    /Config applied.*3\.7/,
    /restart done/,
  ]);

  await page.keyboard.press("Shift+ArrowRight");
  await expect(time(page)).toHaveText("1:00:00.000");
  await expect(page.getByRole("tabpanel")).toContainText('"hp": 7');
  await page.keyboard.press("ArrowRight");
  await expect(cells).toHaveText(["2", "<b>"]);
  await page.getByRole("button", { name: /^Referee/ }).click();
  await expect(page.getByRole("dialog")).toContainText(/No move gives it.*Expected4Actual2/);

  const { x, y, width } = await page.getByRole("slider", { name: "Timeline" }).boundingBox();
  const hover = (hours) => page.mouse.move(x + (width * hours) / 10, y + 10);
  await hover(9.2);
  await expect(page.getByText("Paused: 30 min, hidden")).toBeVisible();
  await page.mouse.down();
  await hover(4);
  await page.mouse.up();
  await expect(page.getByRole("region", { name: "Twin" })).toContainText("Gap: 3 board messages missing");
  await page.mouse.wheel(0, -2000);
  await hover(9.9);
  await expect(page.getByText(/^4:0\d:\d\d\.\d+ · Gap/)).toBeVisible();

  await page.goto(`${playtwin.url}/sessions/long/run/s?t=${2 * HOUR_MS - 150}&to=${2 * HOUR_MS + 150}&from=0`);
  await expect(cells.first()).toHaveText("1");
  for (const key of ["i", "l"]) await page.keyboard.press(key);
  await button(page, "Copy a link to this moment").click();
  await page.goto(await page.evaluate(() => navigator.clipboard.readText()));
  await expect(time(page)).toHaveText("1:59:59.850");
  await expect(button(page, "Range of 300 ms")).toBeVisible();
  await page.getByLabel("Speed").selectOption("0.25x");
  await button(page, "Play").click();
  for (const text of ["2", "1"])
    await page.waitForFunction((cell) => document.querySelector("td").textContent === cell, text);
  await page.keyboard.press("End");
  await expect(page).toHaveURL(/\/devices\/long\/run/);
  await expect(cells.first()).toHaveText("8");
  await expectAccessibleEverywhere(page);
});

test("a body is clicked, inspected, charted, followed and stepped, and a gap is shown as one", async ({ page }) => {
  const shapes = [{ name: "ball", type: "sphere", radius: 1, color: "#ff0000" }];
  const step = (seq) => ({
    ...{ seq, t: seq * 20, step: seq },
    bodies: [{ id: "hero", shape: "ball", label: "Hero", position: { x: seq * 3, y: 0 }, velocity: { x: 150, y: 0 } }],
  });
  await send("yard/run/scene", { t: 0, shapes });
  await send("yard/run/physics", ...[0, 1, 2, 3, 8].map(step));
  await page.goto(`${playtwin.url}/sessions/yard/run/s?t=0`);
  const twin = page.getByRole("region", { name: "Twin" });
  const canvas = twin.locator("canvas").first();
  await expect(twin).toContainText("1 body · step 0 · grid");
  const { x, y, width, height } = await canvas.boundingBox();
  const middle = async (size = 4) =>
    (
      await page.screenshot({ clip: { x: x + width / 2 - 20, y: y + height / 2 - 20, width: size, height: size } })
    ).toString("base64");
  const ball = await middle();

  await canvas.click();
  const inspector = page.getByRole("region", { name: "Inspector" });
  await expect(inspector).toContainText("Position x 0 y 0 m");
  await page.keyboard.press("ArrowRight");
  await expect(inspector).toContainText("Position x 3 y 0 m");
  await expect.poll(middle).not.toBe(ball);
  await button(page, "Follow this body").click();
  await expect.poll(middle).toBe(ball);

  await canvas.evaluate(async (element) => {
    const context = element.getContext("webgl2").getExtension("WEBGL_lose_context");
    const event = (name) => new Promise((resolve) => element.addEventListener(name, () => setTimeout(resolve)));
    await Promise.all([event("webglcontextlost"), context.loseContext()]);
    await Promise.all([event("webglcontextrestored"), context.restoreContext()]);
  });
  await expect.poll(middle).toBe(ball);
  const fromTop = await middle(120);
  await twin.getByText("Orbit").click();
  await expect.poll(() => middle(120)).not.toBe(fromTop);

  await page.keyboard.press("End");
  await send("yard/run/physics", step(9));
  await expect(inspector).toContainText("Position x 27 y 0 m");
  await expectAccessible(page);
  await page.goto(`${playtwin.url}/sessions/yard/run/s?t=100`);
  await expect(twin).toContainText(/step 3.*Gap: 4 physics messages missing/);

  await page.route("**/api/sessions/yard/run/s", async (route) => {
    const detail = await (await route.fetch()).json();
    await route.fulfill({ json: { ...detail, trimmed: [{ kind: "physics", fromT: 0, toT: 110 }] } });
  });
  await expect(twin).toContainText("Trimmed: retention has removed the physics messages");
  await page.getByRole("slider", { name: "Timeline" }).hover({ position: { x: 2, y: 10 } });
  await expect(page.getByRole("region", { name: "Playback" })).toContainText("Trimmed: retention removed");
  await page.unrouteAll({ behavior: "ignoreErrors" });
});

test("the twin outlasts an outage, and a page that was asked for in it opens afterwards", async ({ page }) => {
  await send("outage/desk/board", { cols: 1, cells: [8] });
  await send("outage/desk/profile", { t: 0, frames: [{ ms: 20 }] });
  await page.goto(`${playtwin.url}/devices/outage/desk`);
  await expect(page.getByRole("tabpanel")).toContainText("50 fps");
  // The twin's code comes after the page's.
  await expect(page.getByRole("region", { name: "Twin" }).locator("canvas")).toBeVisible();
  await expect(page.getByRole("figure", { name: "Frame times" })).toBeVisible();
  await playtwin.stop();
  await expect(page.getByRole("alert")).toContainText("Not connected");
  await expect(page.getByRole("gridcell")).toHaveText("8");
  await expectAccessible(page);
  await page.getByRole("link", { name: "Connect" }).click();
  await expect(page.getByText("This view opens when the console is back")).toBeVisible();
  await playtwin.start();
  await expect(page.getByRole("heading", { name: "Add your game" })).toBeVisible();
});
