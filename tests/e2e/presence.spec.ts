import { chromium, expect, type Page } from "@playwright/test";
import { connectAsync } from "mqtt";
import type * as sdk from "../../game-client/sdk/index.ts";
import { chromiumOptions } from "../../scripts/programs.ts";
import { listDevices } from "../../shared/api/devices.ts";
import { getProfile } from "../../shared/api/profiles.ts";
import { getSession } from "../../shared/api/sessions.ts";
import { startConsole, type TestConsole } from "../support/console.ts";
import { test } from "../support/saving-data.ts";

declare const Playtwin: typeof sdk;

let running: TestConsole;

test.beforeEach(async () => {
  running = await startConsole();
});
test.afterEach(() => running.close());

const card = (page: Page, device: string) => page.getByRole("listitem", { name: `hall/${device}`, exact: true });
const liveOn = (page: Page) => page.getByText("Live", { exact: true }).filter({ visible: true });
const row = async (device: string) => (await running.api(listDevices, { query: { game: "hall", device } }))[0];

/** A client without the SDK, which has a will. */
async function plainDevice(device: string) {
  const topic = (kind: string) => `playtwin/v1/up/hall/${device}/${kind}`;
  const will = { topic: topic("status"), payload: '{"online":false}', qos: 1, retain: true } as const;
  const client = await connectAsync(running.mqttUrl, { reconnectPeriod: 0, will });
  const send = (kind: string, fields: object) => client.publishAsync(topic(kind), JSON.stringify(fields), { qos: 1 });
  await send("status", { online: true });
  await send("board", { cols: 1, cells: [2] });
  return { client, send };
}

/** A page whose animation frames are its game's. */
async function openGame(page: Page, device: string, heartbeatMs?: number): Promise<void> {
  await page.goto(`${running.url}/api/openapi.json`);
  await page.addScriptTag({ url: `${running.url}/sdk/playtwin.js` });
  await page.evaluate((options) => void Playtwin.connect(options), {
    url: running.wsUrl,
    game: "hall",
    device,
    heartbeatMs,
  });
  await expect.poll(() => row(device)).toMatchObject({ activity: "drawing" });
}

test("a game that hangs loses its rate and reads Frozen, and the hang is its worst frame", async ({ page }) => {
  // In a browser of its own, so that the dashboard's thread stays free.
  const browser = await chromium.launch(chromiumOptions());
  const game = await browser.newPage();
  try {
    await openGame(game, "stuck");
    await page.goto(running.url);
    await expect(card(page, "stuck")).toContainText(/Live.*\d+ fps/);
    // A request that is not asynchronous holds the thread until it is answered.
    const { promise: thawed, resolve: thaw } = deferred();
    await game.route("**/hold", (route) => thawed.then(() => route.fulfill()));
    const hang = game.evaluate(() => {
      const request = new XMLHttpRequest();
      request.open("GET", "/hold", false);
      request.send();
    });
    await expect(card(page, "stuck")).toContainText("Frozen");
    await expect(card(page, "stuck")).not.toContainText("fps");
    await expect(page.getByText("1 in trouble")).toBeVisible();
    expect(await row("stuck")).toMatchObject({ online: true, activity: "frozen", fps: [] });
    await card(page, "stuck").getByRole("link").click();
    await expect(page.getByRole("tabpanel")).toContainText("Frozen: no rate now");

    thaw();
    await hang;
    await expect(page.getByRole("button", { name: "Live", exact: true })).toBeVisible();
    const params = { game: "hall", device: "stuck", session: (await row("stuck"))?.session ?? "" };
    await expect.poll(async () => (await running.api(getProfile, { params })).frameMs?.max).toBeGreaterThan(5000);
    expect((await running.api(getSession, { params })).pauses).toEqual([]);
  } finally {
    await browser.close();
  }
});

function deferred() {
  let resolve = (): void => {};
  const promise = new Promise<void>((settle) => {
    resolve = settle;
  });
  return { promise, resolve };
}

test("a goodbye and a closed tab are no trouble, a dropped link is, and a restart forgets neither", async ({
  page,
  context,
}) => {
  const [polite, cut, hidden] = [await plainDevice("polite"), await plainDevice("cut"), await plainDevice("hidden")];
  await polite.send("status", { online: false });
  await polite.client.endAsync();
  cut.client.stream.destroy();
  await hidden.send("profile", { t: 0, frames: [{ ms: 16 }], pauses: [{ t: 16, ms: 0, reason: "hidden" }] });
  const tab = await context.newPage();
  await openGame(tab, "tab", 60_000);
  // A real close may end the worker first on a busy machine.
  await tab.evaluate(() => dispatchEvent(new Event("pagehide")));
  await expect.poll(() => row("tab")).toMatchObject({ left: "quit" });
  await tab.close();
  await expect.poll(() => row("tab")).toMatchObject({ presence: "offline", left: "quit", fps: [] });

  await page.goto(running.url);
  await expect(card(page, "hidden")).toContainText("Hidden");
  await expect(card(page, "polite")).toContainText(/Offline.*Quit/);
  await expect(card(page, "cut")).toContainText(/Offline.*Lost/);
  await expect(page.getByText("1 in trouble")).toBeVisible();
  await card(page, "polite").getByRole("link").click();
  await expect(page.getByText("This is the last known state. It is offline.")).toBeVisible();
  await expect(page.getByRole("button", { name: "At the end" })).toBeVisible();
  await expect(liveOn(page)).toHaveCount(0);

  await running.restart();
  const left = (await running.api(listDevices)).map(({ device, left }) => `${device} ${left}`);
  expect(left).toEqual(["cut dropped", "hidden quit", "polite quit", "tab quit"]);
});

test("with the console down, no page says that anything is live", async ({ page, context }) => {
  const { send } = await plainDevice("desk");
  const drawing = setInterval(() => send("profile", { frames: Array(10).fill({ ms: 20 }) }).catch(() => {}), 200);
  const [session, topics] = [await context.newPage(), await context.newPage()];
  const pages = new Map([
    [page, "/"],
    [session, "/devices/hall/desk"],
    [topics, "/topics"],
  ]);
  for (const [one, path] of pages) {
    await one.goto(running.url + path);
    await expect(one.getByRole("main")).toContainText(/\d fps|\d\/s/);
    await expect(liveOn(one).first()).toBeVisible();
  }
  await (await plainDevice("gone")).send("status", { online: false });
  const config = await context.newPage();
  await config.goto(`${running.url}/config?game=hall`);
  await expect(config.getByText("No config: 2")).toBeVisible();
  await expect(config.getByText("offline", { exact: true })).toBeVisible();
  await expect(config.getByText("No problems")).toBeVisible();
  clearInterval(drawing);
  await running.stop("SIGKILL");
  for (const one of pages.keys()) await expect(one.getByRole("main")).not.toContainText(/\d live|\d fps|\d\/s/);
  for (const one of pages.keys()) await expect(liveOn(one)).toHaveCount(0);
  await expect(card(page, "desk")).toContainText("Unknown");
  await expect(config.getByRole("list", { name: "Devices" })).toContainText("Unknown");
  await expect(config.getByText(/No config: 2|No problems|offline/)).toHaveCount(0);
  await expect(session.getByText("Unknown", { exact: true })).toBeVisible();
});

test("long names are told apart, and the wall is where it was after a visit to a device", async ({ page }) => {
  const { client } = await plainDevice("first");
  for (let i = 0; i < 200; i++) {
    const name = `museum-of-natural-history-${i % 2 ? "north" : "south"}-wing-kiosk-${i >> 1}-touchscreen`;
    await client.publishAsync(`playtwin/v1/up/hall/${name}/status`, '{"online":true}', { qos: 1 });
  }
  await page.goto(running.url);
  const links = page.getByRole("list", { name: "Devices" }).getByRole("link");
  await links.first().hover();
  await page.mouse.wheel(0, 1400);
  const far = card(page, "museum-of-natural-history-south-wing-kiosk-20-touchscreen");
  await expect(far).toBeInViewport();
  const shown = await links.evaluateAll((all) =>
    all.map((link) => (link.scrollHeight > link.clientHeight + 4 ? "cut short" : link.textContent)),
  );
  expect(new Set(shown).size).toBe(shown.length);

  await far.getByRole("link").hover();
  const place = await far.boundingBox();
  await far.getByRole("link").click();
  await page.getByRole("tabpanel").waitFor();
  await page.getByRole("link", { name: "Fleet" }).click();
  await expect.poll(() => far.boundingBox()).toEqual(place);
  await client.endAsync();
});
