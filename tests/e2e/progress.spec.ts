import { expect, type Page } from "@playwright/test";
import { deviceLayer } from "../../shared/api/config.ts";
import { startConsole, type TestConsole } from "../support/console.ts";
import { test } from "../support/saving-data.ts";

let server: TestConsole;

const button = (page: Page, name: string | RegExp) => page.getByRole("button", { name, exact: true });
const stop = (page: Page) => page.locator("#map button:enabled").first();
const savedRun = (page: Page, device: string) =>
  page.evaluate((key) => JSON.parse(localStorage.getItem(key) ?? "{}").run, `playtwin-play/slingshot/${device}`);

async function open(page: Page, device: string): Promise<void> {
  await page.goto(`${server.url}/play/slingshot/?device=${device}`);
  await expect(stop(page)).toBeVisible();
}

test.use({ viewport: { width: 568, height: 320 } });
test.beforeAll(async () => {
  server = await startConsole();
});
test.afterAll(() => server.close());

test("Restart and playing an arena ask before they end a run", async ({ page }) => {
  await page.addInitScript(() => localStorage.setItem("playtwin-play/slingshot/draft", '[{"col":7,"row":3}]'));
  await open(page, "asks");
  await stop(page).click();
  const { seed } = await savedRun(page, "asks");
  await button(page, "Restart").click();
  await expect(button(page, "Keep playing")).toBeFocused();
  await page.keyboard.press("Enter");
  await button(page, "Editor").click();
  await button(page, "Play").click();
  await expect(page.getByRole("dialog", { name: "Give up this game?" })).toBeVisible();
  expect(await savedRun(page, "asks")).toMatchObject({ seed, phase: "fight" });
  await button(page, "Play this arena").click();
  expect(await savedRun(page, "asks")).toMatchObject({ path: [], ownArena: [{ col: 7, row: 3 }] });
});

test("an old tab does not overwrite a newer save, and offers to continue it", async ({ page, context }) => {
  await open(page, "tabs");
  const newer = await context.newPage();
  await open(newer, "tabs");
  await stop(newer).click();
  const run = await savedRun(newer, "tabs");
  await newer.close();

  await button(page, "Restart").click();
  await expect(page.getByRole("dialog", { name: "You played on in another tab" })).toBeVisible();
  expect(await savedRun(page, "tabs")).toEqual(run);
  await Promise.all([page.waitForEvent("load"), button(page, /^Continue the newer one/).click()]);
  await expect(page.locator("#hint")).toContainText(/turn|aim|flies/);
  expect(await savedRun(page, "tabs")).toMatchObject({ seed: run.seed, path: run.path });
});

test("the longest map fits a phone held sideways", async ({ page }) => {
  await server.api(deviceLayer.put, {
    params: { game: "slingshot", device: "phone" },
    body: { values: { floors: 9 } },
  });
  await open(page, "phone");
  await expect(page.locator("#floor")).toHaveText("1/9");
  for (const part of await page.locator("#map :is(button, li)").all())
    await expect(part).toBeInViewport({ ratio: 0.99 });
  expect((await stop(page).boundingBox())?.width).toBeGreaterThanOrEqual(36);
});
