import { expect as expectSoon, type Page } from "@playwright/test";
import { STAGE_ALONE, twinPicture } from "../../bench/twin/likeness.ts";
import { lacks } from "../../scripts/programs.ts";
import { gameLayer } from "../../shared/api/config.ts";
import { sessionPath } from "../../shared/protocol/topics.ts";
import { startConsole } from "../support/console.ts";
import { operatorOf } from "../support/operator.ts";
import { likenessOf } from "../support/pictures.ts";
import { test } from "../support/saving-data.ts";

test.skip(lacks("chromium"));

/** Small, because Chromium draws in software. */
const SMALL = { width: 480, height: 270 };
const SKY = [0x8e, 0xcb, 0xf5];
const GRASS = [0x6c, 0xae, 0x4e];
const expect = expectSoon.configure({ timeout: 60_000 });
const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
const outputPath = (name: string) => test.info().outputPath(name);

test("Ascend is watched live, flown around, inspected, clipped for a colleague and recognised in the fleet", async ({
  page,
  browser,
}) => {
  test.setTimeout(240_000);
  const [playtwin, colleague] = await Promise.all([startConsole(), startConsole()]);
  const { command, session, twin: stateOf } = operatorOf(playtwin.api, { game: "ascend", device: "desk" });
  const [game, small] = await Promise.all([browser.newPage({ viewport: SMALL }), browser.newPage({ viewport: SMALL })]);
  const twin = page.getByRole("region", { name: "Twin" });
  const picture = () => twin.locator("canvas").first().screenshot();
  try {
    await test.step("1. the real scene, live", async () => {
      await playtwin.api(gameLayer.put, { params: { game: "ascend" }, body: { values: { frameCap: 5 } } });
      await game.goto(`${playtwin.url}/play/ascend/?device=desk`);
      await expect(game.getByText("Live twin · desk")).toBeVisible();
      await command("teleport", { x: 4.5, y: 0, z: 0.6 });
      await game.addStyleTag({ content: STAGE_ALONE });
      await small.goto(`${playtwin.url}/devices/ascend/desk?view=player&bare=1`);
      const likeness = async () =>
        likenessOf(
          page,
          await game.screenshot({ path: outputPath("game.png") }),
          await small.screenshot({ path: outputPath("twin.png") }),
        );
      await expect.poll(likeness).toBeGreaterThan(95);
      const before = await small.screenshot();
      await command("ascend");
      await expect.poll(async () => (await stateOf()).watch?.values.gems).toBe(1);
      await expect.poll(likeness).toBeGreaterThan(95);
      expect(await likenessOf(page, before, await small.screenshot())).toBeLessThan(80);
      await Promise.all([small.goto("about:blank"), game.goto("about:blank")]);
    });

    const key = await session();
    const address = `${playtwin.url}/sessions/${sessionPath(key)}`;
    await test.step("2. the player's view and a free camera in a frozen moment", async () => {
      await page.goto(`${address}?t=99999999`);
      await expect(twin.locator("[aria-busy=false]")).toBeVisible();
      await expect(twin.getByRole("radio", { name: "Player" })).toBeChecked();
      const time = await page.getByRole("status", { name: "Time" }).textContent();
      const own = await picture();
      const { x, y } = await twin.boundingBox();
      await page.mouse.move(x + 200, y + 200);
      await page.mouse.down();
      await page.mouse.move(x + 280, y + 220, { steps: 3 });
      await page.mouse.up();
      await expect(twin.getByRole("radio", { name: "Orbit" })).toBeChecked();
      await expect.poll(async () => likenessOf(page, own, await picture())).toBeLessThan(80);
      const turned = await picture();
      await page.keyboard.down("w");
      await expect.poll(async () => likenessOf(page, turned, await picture())).toBeLessThan(80);
      await page.keyboard.up("w");
      await page.screenshot({ path: outputPath("flown.png") });
      await twin.getByText("Player", { exact: true }).click();
      await expect.poll(async () => likenessOf(page, own, await picture())).toBeGreaterThan(99);
      await expect(page.getByRole("status", { name: "Time" })).toHaveText(time);
    });

    await test.step("3. an object's state and a watch value, and where they changed", async () => {
      const row = (name: string) => page.getByRole("button", { name: new RegExp(`^${name} `) });
      await button(page, "Inspect a body").click();
      await expect(row("gems")).toHaveText("gems 1");
      await page.getByLabel("Search the bodies and values").fill("player");
      await page
        .getByRole("treeitem", { name: /^Player/ })
        .first()
        .click();
      await expect(row("floor")).toHaveText("floor 1");
      await row("floor").click();
      await expect(page.getByRole("figure", { name: "floor over time" })).toBeVisible();
      const time = page.getByRole("status", { name: "Time" });
      const before = await time.textContent();
      await button(page, "Previous change of floor").click();
      await expect(time).not.toHaveText(before);
      await expect(row("floor")).toHaveText("floor 1");
      await page.keyboard.press("ArrowLeft");
      await expect(row("floor")).toHaveText("floor 0");
      await page.screenshot({ path: outputPath("inspected.png") });
    });

    await test.step("4. ten seconds in an empty console", async () => {
      await expect(page).toHaveURL(/[?&]t=\d{1,6}(\.\d+)?(&|$)/);
      const t = Number(new URL(page.url()).searchParams.get("t"));
      await page.goto(`${address}?t=${t}&from=${t - 1000}&to=${t + 9000}`);
      await button(page, "Export clip").click();
      const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Download").click()]);
      const file = outputPath(download.suggestedFilename());
      await download.saveAs(file);
      await page.goto(`${colleague.url}/sessions`);
      await page.getByLabel("Files to import").setInputFiles(file);
      await expect(page.getByRole("dialog")).toContainText(/Imported/);
      const ours = await twinPicture(small, playtwin.url, key, t);
      expect(await likenessOf(page, ours, SKY)).toBeGreaterThan(1);
      expect(await likenessOf(page, ours, await twinPicture(small, colleague.url, key, t))).toBeGreaterThan(99.9);
    });

    await test.step("5. its miniature", async () => {
      await game.goto(`${playtwin.url}/play/ascend/?device=desk`);
      await page.goto(`${playtwin.url}/?game=ascend`);
      const card = page.getByRole("list", { name: "Devices" }).getByRole("listitem");
      // Boxes would have the sky too, but the grass is a texture.
      await expect.poll(async () => likenessOf(page, await card.screenshot(), GRASS)).toBeGreaterThan(3);
      await page.screenshot({ path: outputPath("fleet.png") });
    });
  } finally {
    await Promise.all([game.close(), small.close(), playtwin.close(), colleague.close()]);
  }
});
