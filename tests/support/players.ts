import type { Page } from "@playwright/test";
import type { Run } from "../../game-client/slingshot/rules/schemas.ts";

type Point = { x: number; y: number };

/** Presses, moves and lets go, with the browser's own input events. */
export type Hand = (from: Point, to: Point) => Promise<void>;

export const mouseOf =
  (page: Page): Hand =>
  async (from, to) => {
    await page.mouse.move(from.x, from.y);
    await page.mouse.down();
    await page.mouse.move(to.x, to.y);
    await page.mouse.up();
  };

/** Playwright's touchscreen can only tap, so this speaks to Chromium itself. */
export async function fingerOf(page: Page): Promise<Hand> {
  const chromium = await page.context().newCDPSession(page);
  return async (from, to) => {
    await chromium.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [from] });
    await chromium.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: [to] });
    await chromium.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  };
}

/** Drags from the middle of the screen. */
export function dragBy(page: Page, hand: Hand, right: number, down: number): Promise<void> {
  const { width = 0, height = 0 } = page.viewportSize() ?? {};
  return hand({ x: width / 2, y: height / 2 }, { x: width / 2 + right, y: height / 2 + down });
}

/** The slingshot's run as the page has saved it. */
export async function savedRun(page: Page): Promise<Run> {
  const key = `playtwin-play/slingshot/${new URL(page.url()).searchParams.get("device")}`;
  return JSON.parse((await page.evaluate((name) => localStorage.getItem(name), key)) ?? "{}").run;
}

/** Waits until the run wants something of the player after `version`, and returns it. */
export async function awaitPlayer(page: Page, version = -1): Promise<Run> {
  const ready = (after: number): boolean => {
    const device = new URLSearchParams(location.search).get("device");
    const { run } = JSON.parse(localStorage.getItem(`playtwin-play/slingshot/${device}`) ?? "{}");
    return run?.version > after && (run.phase !== "fight" || run.active <= 3);
  };
  await page.waitForFunction(ready, version, { timeout: 60_000 });
  return savedRun(page);
}

/** Pulls back for a full shot along a direction of the world. A portrait screen shows the world's X upward. */
function shootAlong(page: Page, hand: Hand, { x, y }: Point): Promise<void> {
  const { width = 0, height = 0 } = page.viewportSize() ?? {};
  const px = 130 / Math.hypot(x, y);
  return height > width ? dragBy(page, hand, y * px, x * px) : dragBy(page, hand, -x * px, y * px);
}

/** Plays the slingshot until it is won or lost, shooting where `aim` says. */
export async function playToTheEnd(page: Page, hand: Hand, aim: (run: Run) => Point): Promise<Run> {
  const touch = await page.evaluate(() => navigator.maxTouchPoints > 0);
  for (let run = await awaitPlayer(page); ; run = await awaitPlayer(page, run.version)) {
    if (run.phase === "won" || run.phase === "lost") return run;
    const choice = page.locator(".next button:enabled, .choices button").first();
    if (run.phase === "fight") await shootAlong(page, hand, aim(run));
    else await (touch ? choice.tap() : choice.click());
  }
}
