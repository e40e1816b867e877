import { spawn } from "node:child_process";
import { expect, type Page } from "@playwright/test";
import { CLI, startConsole, type TestConsole } from "../support/console.ts";
import { operatorOf } from "../support/operator.ts";
import { test } from "../support/saving-data.ts";

// Small, and with few device pixels, because Chromium draws it in software.
test.use({ viewport: { width: 360, height: 640 }, deviceScaleFactor: 0.25, hasTouch: true });

let server: TestConsole;
test.beforeAll(async () => {
  server = await startConsole();
});
test.afterAll(() => server.close());

async function open(page: Page, device: string) {
  const operator = operatorOf(server.api, { game: "ascend", device });
  await page.goto(`${server.url}/play/ascend/?device=${device}`);
  await expect(page.getByText(`Live twin · ${device}`)).toBeVisible();
  await operator.config({ frameCap: 10 });
  const watched = (values: object) =>
    expect.poll(async () => (await operator.twin()).watch?.values).toMatchObject(values);
  return { ...operator, watched };
}

test("Ascend is played with keys, and its ceiling angle is config", async ({ page }) => {
  const { command, config, watched } = await open(page, "keys");
  await watched({ ceiling: "none", gems: 0 });
  await page.keyboard.down("ArrowUp");
  await watched({ ceiling: expect.not.stringMatching("none") });
  await page.keyboard.up("ArrowUp");

  await command("teleport", { x: -3.5, y: 4, z: 0.6 });
  await watched({ ceiling: "too steep" });
  await expect(page.getByText("1 of 5")).toBeVisible();
  expect((await command("ascend"))?.value).toEqual({ rising: false, reason: "the ceiling is too steep" });
  await config({ frameCap: 10, ceilingAngle: 30 });
  await watched({ ceiling: "clear" });
  await page.keyboard.press("Space");
  await watched({ ascents: 1, ceiling: "none" });
});

test("Ascend is played by touch", async ({ page }) => {
  const { command, watched } = await open(page, "touch");
  const chromium = await page.context().newCDPSession(page);
  await chromium.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [{ x: 100, y: 400 }] });
  await chromium.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: [{ x: 100, y: 300 }] });
  await watched({ ceiling: expect.not.stringMatching("none") });
  await chromium.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });

  await command("restart");
  await watched({ ceiling: "none" });
  await command("teleport", { x: 4.5, y: 0, z: 0.6 });
  await watched({ ceiling: "clear" });
  await page.getByRole("button", { name: "Ascend" }).tap();
  await expect(page.getByText("1 of 5")).toBeVisible();
  await watched({ ascents: 1 });
});

test("Ascend's bot walks in and ascends with no renderer", async () => {
  const { twin } = operatorOf(server.api, { game: "ascend", device: "bot-1" });
  const bots = spawn(process.execPath, [CLI, "bots", "--game", "ascend", "--server", server.url], { stdio: "ignore" });
  try {
    await expect.poll(async () => (await twin().catch(() => undefined))?.watch?.values.ascents).toBeGreaterThan(0);
  } finally {
    bots.kill();
  }
});
