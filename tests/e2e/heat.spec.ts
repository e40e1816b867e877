import AxeBuilder from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";
import { serveGame } from "../../bench/twin/likeness.ts";
import { withPhaser } from "../../bench/twin/phaser/site.ts";
import { lacks } from "../../scripts/programs.ts";
import { startConsole } from "../support/console.ts";
import { PlainDevice } from "../support/plain-device.ts";
import { test } from "../support/saving-data.ts";

test.skip(lacks("chromium"));

let playtwin;
let site;
test.beforeAll(async () => {
  playtwin = await startConsole();
  site = await serveGame("tests/support/pits-page.ts", playtwin.url, withPhaser(3));
});
test.afterAll(async () => {
  site.close();
  await playtwin.close();
});

/** The box around the pixels of the hottest colour, and around those of the level's green, in the window. */
async function boxesOn(page: Page) {
  const canvas = page.getByRole("application");
  const style = '[aria-label="Heat map"] > :not(:first-child) { visibility: hidden }';
  const [picture, at] = [await canvas.screenshot({ style }), await canvas.boundingBox()];
  return page.evaluate(
    async ([base64, left, top]) => {
      const bitmap = await createImageBitmap(new Blob([Uint8Array.from(atob(base64), (char) => char.charCodeAt(0))]));
      const context = new OffscreenCanvas(bitmap.width, bitmap.height).getContext("2d");
      context.drawImage(bitmap, 0, 0);
      const { data, width } = context.getImageData(0, 0, bitmap.width, bitmap.height);
      function boxOf(matches) {
        let [x0, y0, x1, y1] = [Infinity, Infinity, -Infinity, -Infinity];
        for (let i = 0; i < data.length; i += 4) {
          if (!matches(data[i], data[i + 1], data[i + 2])) continue;
          const [x, y] = [(i / 4) % width, Math.floor(i / 4 / width)];
          [x0, y0, x1, y1] = [Math.min(x0, x), Math.min(y0, y), Math.max(x1, x), Math.max(y1, y)];
        }
        return x1 < 0 ? undefined : { x: left + (x0 + x1) / 2, y: top + (y0 + y1) / 2, width: x1 - x0 };
      }
      return {
        hot: boxOf((r, g, b) => r > 200 && g > 200 && b < 90),
        green: boxOf((r, g, b) => g > r + 35 && g > b + 35),
      };
    },
    [picture.toString("base64"), at.x, at.y],
  );
}

/** Resolves once the hottest cell is drawn in the middle of the level's green patch, which is `cells` of them wide. */
async function heatOnGreen(page: Page, cells: number) {
  let found;
  await expect(async () => {
    const { hot, green } = await boxesOn(page);
    expect(Math.hypot(hot.x - green.x, hot.y - green.y)).toBeLessThan(3);
    expect(green.width / hot.width).toBeGreaterThan(cells * 0.9);
    expect(green.width / hot.width).toBeLessThan(cells * 1.25);
    found = hot;
  }).toPass({ timeout: 15_000 });
  return found;
}

const hotSpots = (page: Page) => page.getByRole("list", { name: "Hot spots" }).getByRole("button");
const moments = (page: Page) => page.getByRole("list", { name: "Moments" }).getByRole("link");

for (const engine of ["phaser", "pixi"]) {
  test(`a hot spot lies in its pit of a scrolling ${engine} level, and leads to a death there`, async ({ page }) => {
    // Each stands in the middle of a cell of 32 pixels.
    const start = { x: 1040, y: 656 };
    const pits = [
      { x: 1168, y: 1040, color: 0x0050ff, deaths: 1 },
      { x: 1712, y: 816, color: 0x00ff00, deaths: 3 },
    ];
    await page.goto(site.url);
    await page.evaluate((setup) => bundle.play(setup), { engine, url: playtwin.wsUrl, start, pits });

    await page.goto(`${playtwin.url}/explore?mode=heat&game=${engine}`);
    await expect(hotSpots(page)).toHaveText(["1 3 events 75% x 1,712 · y 816", "2 1 event 25% x 1,168 · y 1,040"], {
      timeout: 30_000,
    });
    await expect(page.getByRole("figure", { name: "Legend" })).toContainText("Events, per cell of 32 px");
    const hot = await heatOnGreen(page, 4);

    await page.mouse.click(hot.x, hot.y);
    await expect(moments(page)).toHaveText([/at 0:20.0/, /at 0:15.0/, /at 0:10.0/]);
    await moments(page).first().click();
    await expect(page).toHaveURL(new RegExp(`/sessions/${engine}/desk/.*\\?t=17000`));
    await expect(page.locator('[aria-label="Twin"] [aria-busy]')).toHaveAttribute("aria-busy", "false");
    const answer = await fetch(`${playtwin.url}/api${new URL(page.url()).pathname}/state?t=20000`);
    const { bodies } = (await answer.json()).physics;
    expect(bodies.find(({ label }) => label === "Player").position).toMatchObject({ x: 1712, y: 816 });

    await page.goto(`${playtwin.url}/explore?mode=heat&game=${engine}&measure=time`);
    await expect(hotSpots(page)).toHaveText([/x 1,040 · y 656$/, /x 1,712 · y 816$/, /x 1,168 · y 1,040$/]);
  });
}

test("a left-handed level keeps its storeys and levels apart, and the whole view is in the address", async ({
  page,
}) => {
  const device = await new PlainDevice({ game: "tower", device: "desk" }).connect(playtwin.mqttUrl);
  const slab = (name, side, color) => ({ name, type: "box", size: { x: side, y: 0.05, z: side }, color });
  const level = (t, fixtures) =>
    device.send("scene", {
      t,
      handedness: "left",
      shapes: [slab("floor", 16, "#777777"), slab("pit", 4, "#00ff00"), slab("lawn", 16, "#00ff00")],
      fixtures,
    });
  const die = (t, position, level = 1) => device.send("event", { t, name: "died", data: { level, position } });
  const [pit, upstairs] = [
    { x: 4.5, y: 0, z: 3.5 },
    { x: 4.5, y: 4, z: 3.5 },
  ];
  await level(0, [
    { shape: "floor", position: { x: 0, y: -0.2, z: 0 } },
    { shape: "pit", position: pit },
    { shape: "lawn", position: { x: 0, y: 3.9, z: 0 } },
  ]);
  const places = [pit, pit, pit, upstairs, upstairs, { x: -5.5, y: 0, z: -6.5 }, { x: 0.5, y: -90_000, z: 0.5 }];
  for (const [i, place] of places.entries()) await die(4000 + i * 1000, place);
  await level(20_000, [{ shape: "floor" }]);
  for (let i = 0; i < 9; i++) await die(21_000 + i * 1000, { x: -1.5, y: 0, z: 0.5 }, 2);
  await device.leave();

  await page.goto(`${playtwin.url}/explore?mode=heat&game=tower&cell=1`);
  await expect(hotSpots(page).first()).toContainText("9 events", { timeout: 30_000 });
  await page.getByRole("button", { name: "Add a filter" }).click();
  await page.getByLabel("Property").selectOption("data/level");
  await page.getByLabel("Value", { exact: true }).and(page.locator("input")).fill("1");
  await expect(hotSpots(page)).toHaveText([/3 events.* y 0 /, /2 events.* y 4 /, /1 event/, /1 event/]);
  await expect(hotSpots(page).filter({ hasText: "far off" })).toContainText("y -90,000");

  // From above, the lawn upstairs hides the pit until it is cut away.
  await page.getByText("Top", { exact: true }).click();
  await page.goto(`${page.url()}&height=,2`);
  await expect(hotSpots(page)).toHaveCount(3);
  const framed = await heatOnGreen(page, 4);
  await page.mouse.move(framed.x, framed.y);
  await page.mouse.down();
  await page.mouse.move(framed.x - 60, framed.y + 40);
  await page.mouse.up();
  await hotSpots(page).first().press("Enter");
  await expect(page).toHaveURL(/camera=/);

  await page.reload();
  await expect(moments(page)).toHaveText([/at 0:06.0/, /at 0:05.0/, /at 0:04.0/]);
  const moved = await heatOnGreen(page, 4);
  expect(Math.hypot(moved.x - framed.x + 60, moved.y - framed.y - 40)).toBeLessThan(3);
  expect((await new AxeBuilder({ page }).include("main").analyze()).violations).toEqual([]);

  await page.getByLabel("Level", { exact: true }).selectOption("none");
  await expect(page.getByRole("figure", { name: "Legend" })).toContainText("per cell of 1 unit");
  await expect.poll(() => boxesOn(page)).toEqual({ hot: expect.anything() });
});
