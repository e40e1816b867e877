import { expect } from "@playwright/test";
import { measureScene, serveGame } from "../../bench/twin/likeness.ts";
import { lacks } from "../../scripts/programs.ts";
import { startConsole } from "../support/console.ts";
import { likenessOf } from "../support/pictures.ts";
import { test } from "../support/saving-data.ts";

test.skip(lacks("chromium"));
test.use({ viewport: { width: 320, height: 180 } });

let playtwin;
let site;

test.beforeAll(async () => {
  playtwin = await startConsole();
  site = await serveGame("bench/flat/pixi-scenes-page.ts", playtwin.url);
});
test.afterAll(async () => {
  site.close();
  await playtwin.close();
});

for (const name of ["masks", "other filters, as pictures"]) {
  test(`the twin looks like the PixiJS game: ${name}`, async ({ page }) => {
    const { likeness, problems } = await measureScene(page, playtwin, site, name);
    expect(problems).toEqual([]);
    expect(likeness).toBeGreaterThan(97);
  });
}

test("a PixiJS game's objects have their own state, and can be picked, panned and zoomed", async ({ page }) => {
  const { likeness, problems } = await measureScene(
    page,
    playtwin,
    site,
    "a game with its own classes and Matter bodies",
  );
  expect(problems).toEqual([]);
  expect(likeness).toBeGreaterThan(98);
  const address = new URL(page.url());
  const answer = await fetch(`${playtwin.url}/api${address.pathname}/state?t=${address.searchParams.get("t")}`);
  const { bodies } = (await answer.json()).physics;
  const states = bodies.filter(({ state, paint }) => state && paint).map(({ label, state }) => ({ label, state }));
  expect(states).toHaveLength(2);
  expect(states).toContainEqual({ label: "Crate", state: { hp: 17 } });
  expect(states).toContainEqual({ state: { text: "Score" } });

  await page.setViewportSize({ width: 900, height: 600 });
  await page.goto(page.url().replace("&bare=1", ""));
  await expect(page.locator('[aria-label="Twin"] [aria-busy]')).toHaveAttribute("aria-busy", "false");
  const world = page.getByRole("application");
  const selected = page.getByRole("region", { name: "Selected body" }).getByRole("heading", { level: 2 });
  // A clear sprite lies over all.
  await expect(async () => {
    await world.click();
    await expect(selected).toHaveText("Crate", { timeout: 500 });
  }).toPass();

  const before = await world.screenshot();
  await world.focus();
  await page.keyboard.down("KeyE");
  await expect(page.getByRole("radio", { name: "Free" })).toBeChecked();
  await expect.poll(async () => likenessOf(page, before, await world.screenshot())).toBeLessThan(70);
});
