import { expect } from "@playwright/test";
import { connectAsync } from "mqtt";
import { twinPicture } from "../../bench/twin/likeness.ts";
import { fetchEntries } from "../../dashboard/data/entries.ts";
import { lacks, quickChromiumOptions } from "../../scripts/programs.ts";
import { LAN_FLAG, onLan, serveCanvasGame } from "../support/canvas-game.ts";
import { startConsole } from "../support/console.ts";
import { likenessOf } from "../support/pictures.ts";
import { test } from "../support/saving-data.ts";

test.skip(lacks("chromium"));
const launchOptions = quickChromiumOptions();
test.use({
  viewport: { width: 320, height: 180 },
  launchOptions: { ...launchOptions, args: [...launchOptions.args, LAN_FLAG] },
});

const token = "pt_an-operators-token-for-the-screen";
let playtwin;
let site;

test.beforeAll(async () => {
  playtwin = await startConsole({ args: ["--auth"], token });
  site = await serveCanvasGame(playtwin.url);
});
test.afterAll(() => Promise.all([playtwin.close(), site.close()]));

async function openGame(page, context, device, place = (url) => url) {
  await page.goto(place(site.pageOf(context, { url: playtwin.wsUrl, game: "g", device, token, autoProfile: false })));
  const key = { game: "g", device, session: await page.evaluate("twin.session") };
  return { key, pictures: () => fetchEntries(playtwin.api, key, { from: 0, to: Infinity, kinds: ["screen"] }) };
}

async function openDashboard(context, url = playtwin.url) {
  const page = await context.newPage();
  await context.request.get(`${playtwin.url}/?token=${token}`, { maxRedirects: 0 });
  await context.addCookies((await context.cookies()).map((cookie) => ({ ...cookie, domain: new URL(url).hostname })));
  return page;
}

const alike = (game, twin) => async () => likenessOf(game, await game.screenshot(), await twin.screenshot());

test("a canvas is mirrored to its last frame, through any context, and sends nothing while it stands still", async ({
  page,
  context,
}) => {
  const twin = await openDashboard(context);
  for (const type of ["2d", "webgl", "webgl2"]) {
    const { key, pictures } = await openGame(page, type, type);
    await page.evaluate("twin.mirrorCanvas(canvas), twin.flush()");
    expect(await pictures(), "before it is drawn").toEqual([]);
    await page.evaluate("play(0, 20)");
    await twin.goto(`${playtwin.url}/devices/g/${type}?view=player&bare=1`);
    await expect.poll(alike(page, twin), type).toBeGreaterThan(98);
    const early = { picture: await page.screenshot(), t: await page.evaluate("twin.now()") };

    // From a timer, twice within one picture's time, and at a size that is odd.
    await page.evaluate("canvas.width = 642, canvas.height = 361, paint(21), setTimeout(paint, 30, 22)");
    await expect.poll(async () => likenessOf(page, early.picture, await page.screenshot())).toBeLessThan(30);
    await expect.poll(alike(page, twin), type).toBeGreaterThan(96);
    await page.evaluate("twin.flush()");
    const sent = await pictures();
    expect(sent.at(-1).t, "the sharp picture refines the last").toBe(sent.at(-2).t);
    await page.evaluate("(async () => { for (let i = 0; i < 20; i++) await play(22, 22); await twin.flush(); })()");
    expect(await pictures()).toHaveLength(sent.length);
    expect(await page.evaluate("problems")).toEqual([]);
    expect(await likenessOf(page, early.picture, await twinPicture(twin, playtwin.url, key, early.t))).toBeGreaterThan(
      98,
    );
  }
});

test("over plain http a game sends patches, and a dashboard shows those and video", async ({ page, context }) => {
  const twin = await openDashboard(context, onLan(playtwin.url));
  for (const [device, place, forms] of [
    ["lan", onLan, ["image", "patch"]],
    ["secure", undefined, ["vp9"]],
  ]) {
    const { key, pictures } = await openGame(page, "2d", device, place);
    await page.evaluate("twin.mirrorCanvas(canvas), paint(1), twin.flush()");
    await page.evaluate("paint(2), twin.flush()");
    expect([...new Set((await pictures()).map(({ value }) => value.form))]).toEqual(forms);
    const shown = await twinPicture(twin, onLan(playtwin.url), key, await page.evaluate("twin.now()"));
    expect(await twin.evaluate("[isSecureContext, 'VideoDecoder' in window]")).toEqual([false, false]);
    expect(await likenessOf(page, await page.screenshot(), shown)).toBeGreaterThan(98);
  }
});

test("a tainted canvas and a wrong option each give one problem, and no picture", async ({ page }) => {
  const { pictures } = await openGame(page, "2d", "tainted");
  await page.evaluate(`(async () => {
    twin.mirrorCanvas(canvas, { fps: "10" });
    await twin.flush();
    const image = Object.assign(new Image(), { src: "${onLan(site.url)}/image.png" });
    await image.decode();
    canvas.getContext("2d").drawImage(image, 0, 0);
    twin.mirrorCanvas(canvas);
    await play(0, 10);
    await twin.flush();
  })()`);
  expect(await page.evaluate("problems")).toEqual([
    expect.stringContaining("option fps must be a number"),
    expect.stringMatching(/tainted.*crossOrigin/),
  ]);
  expect(await pictures()).toEqual([]);
});

test("a raw picture from any client stands beside its world; pictures show in the fleet and among the topics", async ({
  page,
  context,
}) => {
  await openGame(page, "2d", "shown");
  await page.evaluate("twin.mirrorCanvas(canvas), paint(1), twin.flush()");
  await page.evaluate("canvas.getContext('2d').reset(), twin.flush()");
  const backdrop = [0x22, 0x44, 0x66];
  const client = await connectAsync(playtwin.mqttUrl, { username: "plain", password: token });
  await client.publishAsync("playtwin/v1/up/g/plain/physics", '{"bodies":[{"id":1,"position":{"x":0,"y":0}}]}', {
    qos: 1,
  });
  await client.publishAsync("playtwin/v1/up/g/plain/screen", await page.screenshot({ type: "jpeg" }), { qos: 1 });
  await client.endAsync();

  const twin = await openDashboard(context);
  await twin.setViewportSize({ width: 800, height: 450 });
  const shareOf = (locator) => async () => likenessOf(page, await locator.screenshot(), backdrop);
  await twin.goto(`${playtwin.url}/devices/g/plain`);
  await expect(twin.getByRole("button", { name: "Fit the view" })).toBeVisible();
  await expect.poll(shareOf(twin.getByRole("img", { name: "The player's screen" }))).toBeGreaterThan(30);
  await twin.goto(`${playtwin.url}/?q=shown`);
  await expect.poll(shareOf(twin.locator("main"))).toBeGreaterThan(3);
  await twin.goto(`${playtwin.url}/topics?topic=playtwin/v1/up/g/shown/screen`);
  await expect.poll(shareOf(twin.getByRole("img", { name: "This image" }))).toBeGreaterThan(90);
});
