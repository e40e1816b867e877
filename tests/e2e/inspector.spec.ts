import { createHash } from "node:crypto";
import AxeBuilder from "@axe-core/playwright";
import { expect } from "@playwright/test";
import { connectAsync } from "mqtt";
import { lacks } from "../../scripts/programs.ts";
import { startConsole } from "../support/console.ts";
import { test } from "../support/saving-data.ts";

test.skip(lacks("chromium"));

const HOUR_MS = 3_600_000;
const origin = { x: 0, y: 0 };
let playtwin;
let client;

const send = (path, ...payloads) =>
  Promise.all(
    payloads.map((one) =>
      client.publishAsync(`playtwin/v1/up/g/${path}`, JSON.stringify({ session: "s", ...one }), { qos: 1 }),
    ),
  );
const button = (page, name) => page.getByRole("button", { name, exact: true });
const time = (page) => page.getByRole("status", { name: "Time" });
const row = (page, name) => page.getByRole("button", { name: new RegExp(`^${name} `) });
const item = (page, name) => page.getByRole("treeitem", { name, exact: true });
const region = (page, name) => page.getByRole("region", { name, exact: true });
const open = (page, device, query = "") => page.goto(`${playtwin.url}/sessions/g/${device}/s?panel=inspector${query}`);

async function expectAccessible(page) {
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().include('[role="tabpanel"]').analyze();
  expect(violations.filter(({ impact }) => impact === "serious" || impact === "critical")).toEqual([]);
}

/** What a chart says of the time under the pointer, at a share of its width. */
async function pointAt(chart, share) {
  const canvas = chart.locator("canvas");
  await canvas.hover({ position: { x: (await canvas.boundingBox()).width * share, y: 20 } });
  return chart.locator("figcaption").textContent();
}

function yard(t, hp) {
  const bodies = [
    { id: 7, label: "Level", position: { x: 100, y: 0 }, angle: Math.PI / 2 },
    { id: 1, parent: 7, label: "Player", shape: "kart", position: { x: 30, y: 0 }, state: { hp, ai: "<b>flee</b>" } },
    { id: "1", parent: 1, label: "Sword", visible: false, position: origin },
    { id: 3, label: "Big orc", shape: "ball", position: origin },
    ...Array.from({ length: 20 }, (_, i) => ({ id: 100 + i, shape: "ball", position: { x: i, y: 9 } })),
  ];
  return { t, bodies, contacts: [{ a: 3, b: 1, impulse: 2.5 }] };
}

test.beforeAll(async () => {
  playtwin = await startConsole();
  client = await connectAsync(playtwin.mqttUrl, { reconnectPeriod: 0 });
  const shapes = [
    { name: "ball", type: "sphere", radius: 8 },
    { name: "kart", type: "model", asset: "9f".repeat(32) },
  ];
  await send("yard/scene", { t: 0, unitsPerMetre: 100, shapes });
  await send(
    "yard/physics",
    yard(0, 9),
    yard(1000, 7),
    yard(HOUR_MS / 2, 7),
    yard(HOUR_MS, 0),
    yard(HOUR_MS + 1000, 0),
  );
});

test.afterAll(async () => {
  await client.endAsync(true);
  await playtwin.close();
});

test("a body is found, read, charted and followed to where its state changed, an hour away", async ({ page }) => {
  await open(page, "yard", "&t=2000");
  await expect(region(page, "Inspector")).toContainText("24 bodies");
  await page.getByLabel("Search the bodies and values").fill("PLAY");
  await expect(page.getByRole("treeitem")).toHaveText(["Playerin Level"]);
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(/body=1(&|$)/);
  await page.keyboard.press("Escape");
  await expect(item(page, "Player")).toHaveAttribute("aria-selected", "true");
  await expect(row(region(page, "Transform in its parent"), "Position")).toHaveText("Position x 30 y 0 units");
  await expect(row(region(page, "In the world"), "Position")).toHaveText("Position x 100 y 30 units");
  await expect(row(page, "ai")).toHaveText("ai <b>flee</b>");

  await row(page, "hp").click();
  const chart = page.getByRole("figure", { name: "hp over time" });
  await expect.poll(() => pointAt(chart, 0.5)).toMatch(/^7 at (29|30):/);
  await button(page, "Next change of hp").click();
  await expect(time(page)).toHaveText("1:00:00.000");
  await expect(row(page, "hp")).toHaveText("hp 0");
  await button(page, "Next change of hp").click();
  await expect(chart).toContainText("No later change");
  await button(page, "Previous change of hp").click();
  await expect(time(page)).toHaveText("0:01.000");
  await expectAccessible(page);

  await expect(page).toHaveURL(/t=1000(&|$)/);
  await page.reload();
  await expect(chart).toBeVisible();
  await expect(region(page, "Contacts")).toContainText("Big orcimpulse 2.5");
  await region(page, "Contacts").getByRole("link", { name: "Big orc" }).click();
  await expect(page.getByRole("heading", { name: "Big orc" })).toBeVisible();
  await expect(region(page, "Look")).toContainText("Sphere radius 8 units");
  await button(page, "Follow this body").click();
  await expect(page).toHaveURL(/body=3.*follow=1/);
});

test('the tree is walked by keyboard without moving the cursor, and keeps 1 and "1" apart', async ({ page }) => {
  await open(page, "yard", "&t=1000");
  await item(page, "Level").waitFor();
  await page.getByLabel("Search the bodies and values").press("ArrowDown");
  for (const key of ["Down", "Right", "Right", "Right", "Down"]) await page.keyboard.press(`Arrow${key}`);
  await expect(item(page, "Sword, hidden")).toHaveAttribute("aria-selected", "true");
  await expect(page).toHaveURL(/body=%221%22/);
  await expect(row(page, "Visible")).toHaveText("Visible false");
  for (const key of ["ArrowLeft", "ArrowLeft"]) await page.keyboard.press(key);
  await expect(item(page, "Sword, hidden")).toBeHidden();
  for (let i = 0; i < 3; i++) await page.keyboard.press("PageDown");
  await expect(page.getByRole("heading", { name: "ball 119" })).toBeVisible();
  await expect(item(page, "ball 119")).toBeInViewport();
  await expect(time(page)).toHaveText("0:01.000");
});

test("of 50,000 bodies only those in sight are in the page, and the last can be opened by its address", async ({
  page,
}) => {
  const bodies = Array.from({ length: 50_000 }, (_, id) => ({
    id,
    parent: id % 100 ? id - (id % 100) : undefined,
    visible: false,
    position: origin,
  }));
  await send("crowd/physics", { t: 0, bodies });
  // Software WebGL would take seconds for each frame of so many.
  await page.addInitScript(() => {
    HTMLCanvasElement.prototype.getContext = new Proxy(HTMLCanvasElement.prototype.getContext, {
      apply: (getContext, canvas, args) => (args[0] === "2d" ? getContext.apply(canvas, args) : null),
    });
  });
  await open(page, "crowd", "&t=0&body=49999");
  await expect(item(page, "Body 49999, hidden")).toBeInViewport();
  await page.getByLabel("Search the bodies and values").fill("4321");
  await expect(region(page, "Inspector")).toContainText("15 of 50,000 bodies");
  await page.getByLabel("Search the bodies and values").fill("body");
  await expect(region(page, "Inspector")).toContainText("50,000 of 50,000 bodies");
  expect(await page.getByRole("treeitem").count()).toBeLessThan(40);
});

test("an approximated material says why", async ({ page }) => {
  const looks = [
    { type: "geometry", name: "g", bounds: [0, 0, 0, 2, 1, 4] },
    {
      type: "material",
      name: "m",
      model: "basic",
      values: { color: [1, 0, 0] },
      approximates: "It has its own shader.",
    },
    { type: "mesh", name: "water", draw: "triangles", geometry: "g", material: "m", values: {} },
  ];
  await send("lake/physics", { t: 0, looks, bodies: [{ id: 1, shape: "water", position: origin }] });
  await open(page, "lake", "&t=0&body=1");
  await expect(region(page, "Look")).toContainText(
    /Mesh 2 × 1 × 4 m.*#ff0000 Basic.*approximated\. It has its own shader/,
  );
});

test("a model is named as lacking until it comes, and then with the cause for which it was refused", async ({
  page,
}) => {
  const damaged = Buffer.from("glTF, but cut off");
  const shapes = [{ name: "kart", type: "model", asset: createHash("sha256").update(damaged).digest("hex") }];
  await send("garage/scene", { t: 0, shapes });
  await send("garage/physics", { t: 0, bodies: [{ id: 1, shape: "kart", position: origin }] });
  await open(page, "garage", "&t=0&body=1");
  await expect(region(page, "Look")).toContainText("is lacking");
  await client.publishAsync("playtwin/v1/up/g/garage/asset", damaged, { qos: 1 });
  await expect(region(page, "Look")).toContainText(/Its model cannot be used\. Asset \w{8} is refused: \w+/);
});

test("watch values and a board's own fields are shown live, and a live chart grows", async ({ page }) => {
  await send("tiles/board", { t: 0, cols: 1, cells: [2], combo: 3 });
  await send("tiles/watch", { t: 0, values: { level: "cave", score: 1 } });
  await page.goto(`${playtwin.url}/devices/g/tiles?panel=inspector&charts=watch.score`);
  await expect(row(region(page, "Board"), "combo")).toHaveText("combo 3");
  const chart = region(page, "Watch").getByRole("figure", { name: "score over time" });
  for (let t = 1000; t <= 12_000; t += 1000) {
    await send("tiles/watch", { t, values: { score: t < 6000 ? 1 : t < 11_000 ? 2 : 5 } });
    await expect(time(page)).toHaveText(`0:${String(t / 1000).padStart(2, "0")}.000`);
  }
  await expect(row(page, "level")).toHaveText("level cave");
  await expect(row(page, "score")).toHaveText("score 5");
  for (const [share, value] of Object.entries({ 0.2: 1, 0.7: 2, 0.97: 5 })) {
    await expect.poll(() => pointAt(chart, share)).toMatch(new RegExp(`^${value} at`));
  }
  await button(chart, "Previous change of score").click();
  await expect(time(page)).toHaveText("0:11.000");
  await chart.locator("canvas").click({ position: { x: 20, y: 20 } });
  await expect(row(page, "score")).toHaveText("score 1");
});

test("a game without a world shows its watch values in the twin's place, each with its chart", async ({ page }) => {
  await send("text/watch", { t: 0, values: { room: "hall", gold: 0 } }, { t: 9000, values: { gold: 25 } });
  await page.goto(`${playtwin.url}/sessions/g/text/s?t=0`);
  const twin = region(page, "Twin");
  await expect(region(twin, "room")).toContainText("hall");
  await button(twin, "Next change of gold").click();
  await expect(time(page)).toHaveText("0:09.000");
  await expect(region(twin, "gold")).toContainText("25");
});

test("on a phone the twin and the inspector are in sight together, and every tab can be reached", async ({ page }) => {
  await page.setViewportSize({ width: 390, height: 760 });
  await open(page, "yard", "&t=1000&body=1");
  await row(page, "hp").click();
  await expect(page.getByRole("figure", { name: "hp over time" })).toBeInViewport({ ratio: 0.95 });
  await expect(region(page, "Twin")).toBeInViewport({ ratio: 0.95 });
  await expect(page.getByRole("tab", { name: "Commands" })).toBeInViewport({ ratio: 0.95 });
  const [twin, inspector] = [await region(page, "Twin").boundingBox(), await region(page, "Inspector").boundingBox()];
  expect(twin.height).toBeGreaterThan(200);
  expect(inspector.y).toBeGreaterThanOrEqual(twin.y + twin.height);
  await expectAccessible(page);
});
