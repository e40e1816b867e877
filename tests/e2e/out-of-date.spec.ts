import { expect, type Page } from "@playwright/test";
import { connectAsync } from "mqtt";
import { getComparison } from "../../shared/api/profiles.ts";
import { importRecording } from "../../shared/api/recordings.ts";
import { deleteSession } from "../../shared/api/sessions.ts";
import type { TestConsole } from "../support/console.ts";
import { flatStep } from "../support/moving-world.ts";
import { sessionSender } from "../support/profiled-session.ts";
import { test } from "../support/saving-data.ts";
import { startTrimmed } from "../support/trimmed-session.ts";

let running: TestConsole;

test.use({ viewport: { width: 900, height: 500 } });
test.beforeAll(async () => {
  running = await startTrimmed();
});
test.afterAll(() => running?.close());

const go = (page: Page, address: string) => page.evaluate((to) => history.pushState(null, "", to), address);

const setHidden = (page: Page, hidden: boolean) =>
  page.evaluate(
    (value) => {
      Object.defineProperty(document, "visibilityState", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange", { bubbles: true }));
    },
    hidden ? "hidden" : "visible",
  );

test("what retention has removed is said to be trimmed, and never to have been absent", async ({ page }) => {
  await page.goto(`${running.url}/sessions`);
  await expect(page.getByRole("row", { name: "old / desk" })).toContainText("trimmed");
  // The board, watch values and config of 0:10 are removed, and held until 0:20.
  const said = {
    overview: "Trimmed: retention has removed frames here",
    inspector: "removed the physics, watch and board messages here",
    events: "removed the event messages up to 0:30",
    config: "removed the reported messages here",
    "profiler&profiler=timeline": "Retention has removed the frames here",
  };
  for (const [panel, text] of Object.entries(said)) {
    await go(page, `/sessions/old/desk/s?t=15000&twin=watch&panel=${panel}`);
    await expect(page.getByRole("tabpanel")).toContainText(text);
    await expect(page.getByRole("main")).not.toContainText(/No frames from|No bodies|had (sent|reported) no/);
  }
  await expect(page.getByRole("region", { name: "Twin" })).toContainText("removed the watch messages here");
  await page.getByRole("button", { name: "Export", exact: true }).click();
  await expect(page.getByRole("dialog")).toContainText("It is not whole");

  const summaryFrom = async (from: number) => {
    const query = { a: `session:desk/s@${from}-50000`, b: "session:desk/s@50000-" };
    return (await running.api(getComparison, { params: { game: "old" }, query })).summary;
  };
  expect(await summaryFrom(0)).toContain("Retention has removed frames of 1 baseline session,");
  expect(await summaryFrom(40_000)).not.toContain("Retention");
});

test("a file whose frames outlast its steps says that its twin has ended", async ({ page }) => {
  const fields = { physics: flatStep(1, 0), profile: { frames: Array(50).fill({ ms: 20 }) } };
  const lines = Object.entries(fields).map(([kind, value]) => {
    const payload = { session: "s", t: 0, ...value };
    return JSON.stringify({ time: Date.now(), topic: `playtwin/v1/up/cut/desk/${kind}`, payload });
  });
  await running.api(importRecording, { body: new Blob([lines.join("\n")]) });
  await page.goto(`${running.url}/sessions/cut/desk/s`);
  await expect(page.getByText("The file has no later step")).toBeVisible();
  await page.keyboard.press("Home");
  await expect(page.getByText("The file has no later step")).toBeHidden();
});

test("a page says when it is behind: back from a hidden tab, refused, or with a silent link", async ({ page }) => {
  const client = await connectAsync(running.mqttUrl, { reconnectPeriod: 0 });
  const key = { game: "new", device: "desk", session: "s" };
  const { send, frames } = sessionSender(client, key);
  await send("status", { t: 0, online: true, heartbeatMs: 0 });
  await send("watch", { t: 0, values: { score: 1 } });
  // The link says that it is up, and delivers nothing.
  await page.addInitScript(() => {
    const { postMessage } = Worker.prototype;
    Worker.prototype.postMessage = function (message) {
      if (!message.filter?.includes("/feed/")) postMessage.call(this, message);
    };
  });
  await page.clock.install();
  await page.goto(`${running.url}/devices/new/desk?panel=inspector`);
  const score = page.getByRole("button", { name: /^score/ });
  await expect(score).toContainText("1");
  await send("watch", { t: 5000, values: { score: 2 } });
  await expect(score).toContainText("2");

  await frames([{ t: 5000, ms: 16 }]);
  await send("profile", { frames: [{ t: 5016, ms: 16 }], pauses: [{ t: 5032, ms: 0, reason: "hidden" }] });
  await expect(page.getByRole("tabpanel")).toContainText("last known state. It is in the background");

  await go(page, "/config?game=new");
  await expect(page.getByText("No config: 1")).toBeVisible();
  await setHidden(page, true);
  await page.clock.fastForward(60_000);
  let answer = (): void => {};
  const answered = new Promise<void>((resolve) => {
    answer = resolve;
  });
  await page.route("**/api/**", (route) => answered.then(() => route.continue()));
  await setHidden(page, false);
  await expect(page.getByText("Catching up")).toBeVisible();
  answer();
  await expect(page.getByText("Catching up")).toBeHidden();
  await page.unrouteAll({ behavior: "wait" });

  await go(page, "/compare?game=new&a=session:desk/s@0-5010&b=session:desk/s@5010-");
  const verdict = page.getByRole("status", { name: "Verdict" });
  await expect(verdict).toBeVisible();
  await page.route("**/api/compare/new?*", (route) => route.fulfill({ status: 503, json: { error: "Busy." } }));
  await page.clock.fastForward(10_000);
  await expect(page.getByText("could not be renewed. Busy.")).toBeVisible();
  await page.unrouteAll();
  await running.api(deleteSession, { params: key });
  await page.clock.fastForward(10_000);
  await expect(verdict).toBeHidden();
  await client.endAsync();
});
