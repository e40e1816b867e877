import { expect, type Page } from "@playwright/test";
import { connectAsync, type MqttClient } from "mqtt";
import { exportRecording, importRecording } from "../../shared/api/recordings.ts";
import { readRetained } from "../../shared/api/topics.ts";
import { startConsole, type TestConsole } from "../support/console.ts";
import { recordedText } from "../support/recorded.ts";
import { test } from "../support/saving-data.ts";

let running: TestConsole;
let client: MqttClient;

const START = 1_700_000_000_000;
const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
const choose = (page: Page, name: string, content: string) =>
  page.getByLabel("Files to import").setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(content) });

/** Five seconds of a game, a board and a batch of frames each second. */
function sessionFile(game: string): Blob {
  const up = (kind: string, t: number, json: object) =>
    `${JSON.stringify({ time: START + t, topic: `playtwin/v1/up/${game}/d/${kind}`, payload: { session: "s", t, ...json } })}\n`;
  const second = (t: number) => [
    up("board", t, { cols: 1, cells: [t] }),
    up("profile", t, { frames: Array(50).fill({ ms: 20 }) }),
  ];
  return new Blob([up("status", 0, { online: true }), ...[0, 1000, 2000, 3000, 4000].flatMap(second)]);
}

/** Keeps uploads from the console until the function that it resolves to is called. */
async function holdImports(page: Page): Promise<() => void> {
  let release = (): void => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route("**/api/import*", (route) => released.then(() => route.continue()).catch(() => {}));
  return release;
}

test.beforeAll(async () => {
  running = await startConsole();
  client = await connectAsync(running.mqttUrl, { clientId: "door-lock" });
});

test.afterAll(async () => {
  await client.endAsync(true);
  await running.close();
});

test("an import goes on after Escape and on another page, and tells how it ended", async ({ page }) => {
  await page.goto(`${running.url}/topics`);
  const release = await holdImports(page);
  await choose(page, "hall.txt", "escape/a 1\nescape/a 2\n");
  await expect(button(page, "Stop")).toBeVisible();
  await page.keyboard.press("Escape");
  await page.getByRole("link", { name: "Fleet" }).click();
  release();
  await expect(page.getByRole("group", { name: "hall.txt" })).toContainText(/Imported 2 of 2.*There are no times/);
  await button(page, "Close").click();
  await expect(page.getByRole("group", { name: "hall.txt" })).toBeHidden();
});

test("a stopped import says what is in and can be finished, and an empty file says that it is", async ({ page }) => {
  await page.goto(`${running.url}/topics`);
  const release = await holdImports(page);
  await choose(page, "stop.txt", "stop/a 1\n");
  await button(page, "Stop").click();
  await expect(page.getByRole("dialog")).toContainText(/Stopped at about \d+%. What was sent until then is in/);
  release();
  await button(page, "Import the rest").click();
  await expect(page.getByRole("dialog")).toContainText("of 1 message");
  await choose(page, "empty.csv", "");
  await expect(page.getByRole("group", { name: "empty.csv" })).toContainText("The file is empty");
});

test("a capture of this console is imported only after a question", async ({ page }) => {
  await client.publishAsync("own/a", "1", { qos: 1 });
  await page.goto(`${running.url}/topics`);
  await choose(page, "own.txt", "own/a 1\n");
  await expect(page.getByRole("dialog")).toContainText("this console recorded itself");
  await button(page, "Import all the same").click();
  await expect(page.getByRole("dialog")).toContainText("Imported 1 of 1");
});

test("an imported clip stops playing at its end", async ({ page }) => {
  await running.api(importRecording, { body: sessionFile("whole") });
  const clip = await running.api(exportRecording, {
    query: { format: "jsonl", session: "whole/d/s", from: 2000, to: 2300 },
  });
  await running.api(importRecording, { body: new Blob([(await clip.text()).replaceAll("/whole/", "/clip/")]) });
  await page.goto(`${running.url}/sessions/clip/d/s?t=2000`);
  await page.getByRole("button", { name: /^Play/ }).click();
  await expect(page).toHaveURL(/\?t=2300$/);
});

test("a replay of topics has a prefix, and names who would be reached without one", async ({ page }) => {
  await client.publishAsync("hall/door", "open", { qos: 1 });
  await client.subscribeAsync("hall/door");
  await page.goto(`${running.url}/topics?topic=hall/door`);
  await button(page, "Replay").click();
  const subscribers = page.getByRole("status", { name: "Subscribers" });
  await expect(subscribers).toContainText(
    /No subscriber will get.*Without the prefix they would reach door-lock \(hall\/door\)/,
  );
  await button(page, "Start replay").click();
  await expect.poll(() => recordedText(running, "replay/hall/door")).toContain('"replayed":true');
  await page.getByLabel("Topic prefix").fill("");
  await expect(subscribers).toContainText("These subscribers will get the old messages: door-lock");
});

test("a replayed session is a replay in Fleet, and its page outlasts its device", async ({ page, context }) => {
  await running.api(importRecording, { body: sessionFile("again") });
  await page.goto(`${running.url}/sessions?game=again`);
  await page.getByLabel("More actions").click();
  await page.getByRole("menuitem", { name: /^Replay/ }).click();
  await page.getByLabel("Speed").fill("10");
  await page.getByLabel("Loop until stopped").check();
  await button(page, "Start replay").click();
  await expect(page.getByRole("dialog")).toContainText(/[1-9]\d* sent/);
  await page.getByRole("dialog").getByRole("button", { name: "Pause replay" }).click();

  const fleet = await context.newPage();
  await fleet.goto(`${running.url}/?game=again`);
  const cards = fleet.getByRole("listitem", { name: /d-replay-/ });
  await expect(cards.first()).toContainText("Replay");
  const address = await cards.first().getByRole("link").getAttribute("href");
  await page.getByRole("dialog").getByRole("button", { name: "Stop replay" }).click();
  await expect(cards).toHaveCount(0, { timeout: 20_000 });
  await fleet.goto(`${running.url}${address}`);
  await expect(fleet.getByRole("button", { name: /^Export/ })).toBeVisible();
});

test("an Undo that failed can be tried again", async ({ page }) => {
  await client.publishAsync("door/lock", "shut", { qos: 1, retain: true });
  await page.goto(`${running.url}/topics?topic=door/lock`);
  await button(page, "Clear retained").click();
  await page.route("**/api/topics/publish", (route) => route.abort());
  await button(page, "Undo").click();
  await expect(page.getByText("Not undone. The console does not answer.")).toBeVisible();
  await page.unrouteAll();
  await button(page, "Undo").click();
  await expect(button(page, "Undo")).toBeHidden();
  expect(await running.api(readRetained, { body: { topic: "door/lock" } })).toEqual({ retained: true });
});
