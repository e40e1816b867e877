import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import AxeBuilder from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";
import { connectAsync, type MqttClient } from "mqtt";
import { importRecording } from "../../shared/api/recordings.ts";
import { readRetained } from "../../shared/api/topics.ts";
import { startConsole, type TestConsole } from "../support/console.ts";
import { recordedText } from "../support/recorded.ts";
import { test } from "../support/saving-data.ts";

let running: TestConsole;
let client: MqttClient;

const START = 1_700_000_000_000;
const capture = (name: string): string =>
  fileURLToPath(new URL(`../../broker/recordings/formats/fixtures/${name}`, import.meta.url));
const send = (topic: string, payload: string | Buffer) => client.publishAsync(topic, payload, { qos: 1 });
const add = (messages: object[]) =>
  running.api(importRecording, { body: new Blob(messages.map((message) => `${JSON.stringify(message)}\n`)) });
const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
const expectAccessible = async (page: Page) =>
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);

test.beforeAll(async () => {
  running = await startConsole();
  client = await connectAsync(running.mqttUrl);
  const readings = Array.from({ length: 400 }, (_, i) => `{"id":9007199254740993,"c.deg":${i}.50}`);
  await add(readings.map((payload, i) => ({ time: START + i * 1000, topic: "hall/temp", qos: 1, payload })));
});

test.afterAll(async () => {
  await client.endAsync(true);
  await running.close();
});

test("a topic's history, exact payloads, changes, chart and past are a few clicks from the tree", async ({ page }) => {
  await page.goto(`${running.url}/topics`);
  const content = page.getByRole("region", { name: "Content" });
  await expect(page.getByRole("treeitem", { name: /^temp/ })).toBeVisible();
  await page.getByRole("tree").press("Enter");
  await page.getByRole("treeitem", { name: /^temp/ }).click();
  await expect(page.getByRole("treeitem", { selected: true })).toContainText("400");
  await expect(content).toContainText('"id": 9007199254740993,  "c.deg": 399.50');
  await expect(page.getByRole("option").first()).toContainText(/QoS 1.*38 B/);

  await page.getByLabel("Changes").check();
  await expect(content.locator("[data-change]")).toHaveText(['  "c.deg": 398.50', '  "c.deg": 399.50']);
  await button(page, "399.50").click();
  await expect(page.getByRole("figure", { name: "Chart of c.deg" }).locator("svg path")).toBeVisible();
  await expect(page.getByText(/^400 values, thinned/)).toBeVisible();
  await expectAccessible(page);

  await expect(async () => {
    await page.getByRole("listbox").evaluate((list) => list.scrollTo(0, list.scrollHeight));
    await expect(page.getByRole("option").last()).toContainText('"c.deg":0.50', { timeout: 200 });
  }).toPass();
  expect(await page.getByRole("option").count()).toBeLessThan(40);

  await page.getByLabel("Search topics and payloads").fill(":123.5");
  await expect(page.getByRole("option")).toHaveText([/:123\.50/]);
  await page.goto(`${running.url}/topics?topic=hall/temp&at=${START + 10_000}`);
  await expect(page.getByRole("treeitem", { name: /^temp/ })).toContainText(":10.50");
  await button(page, "Play from the cursor").click();
  await expect(page.getByRole("treeitem", { name: /^temp/ })).not.toContainText(":10.50");
  await page.getByRole("slider").press("Home");
  await button(page, "Go live").click();
  await expect(page.getByRole("treeitem", { name: /^temp/ })).toContainText(":399.50");
});

test("any topic stays text, binary is hex, a cut says so, and so does a sample", async ({ page }) => {
  const names = ["odd//a b", "odd/한국어 🎮", "odd/<img src=x onerror=alert(1)>", "odd/__proto__/constructor", "odd/"];
  for (const name of names) await send(name, '{"__proto__":"<b>x</b>"}');
  await send("odd/zz-binary", Buffer.from([0, 255, 65]));
  await send("odd/zz-big", "x".repeat(200_000));
  await page.goto(`${running.url}/topics`);
  await page.getByLabel("Topic filter").fill("odd/#");
  await expect(page.getByText("7 matching topics")).toBeVisible();
  const content = page.getByRole("region", { name: "Content" });
  for (const name of names) {
    await page.getByRole("tree").getByText(name, { exact: true }).click();
    await expect(page.getByRole("heading", { name, exact: true })).toBeVisible();
    await expect(content).toContainText('"__proto__": "<b>x</b>"');
  }
  await page.getByRole("treeitem", { name: /zz-binary/ }).click();
  await expect(content).toContainText("00 ff 41");
  await page.getByRole("treeitem", { name: /zz-big/ }).click();
  await expect(page.getByRole("note")).toContainText("Cut: the first 128 KB of 195 KB");

  await add(Array.from({ length: 150 }, () => ({ time: START, topic: "odd/flood", payload: "" })));
  await page.getByRole("treeitem", { name: /flood/ }).click();
  await expect(page.getByText(/A sample.*The recording is complete/)).toBeVisible();
});

test("a preset publishes with its QoS and retain flag, and a cleared retained message comes back", async ({ page }) => {
  const isRetained = async () => (await running.api(readRetained, { body: { topic: "door/lock" } })).retained;
  await page.goto(`${running.url}/topics?topic=door/lock`);
  await button(page, "Publish").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Payload").fill("00 ff");
  for (const text of ["Hex", "QoS 2", "Retain"]) await dialog.getByText(text, { exact: true }).click();
  await dialog.getByLabel("Preset name").fill("Lock");
  await button(page, "Save").click();
  await expect(button(page, "Update")).toBeVisible();
  await page.reload();
  await button(page, "Publish").click();
  await dialog.getByLabel("Preset", { exact: true }).selectOption("Lock");
  await dialog.getByRole("button", { name: "Publish" }).click();
  await expect.poll(() => recordedText(running, "door/lock")).toContain('"qos":2,"retain":true,"payloadBase64":"AP8="');
  await page.keyboard.press("Escape");

  await button(page, "Clear retained").click();
  await expect.poll(isRetained).toBe(false);
  await button(page, "Undo").click();
  await expect.poll(isRetained).toBe(true);
});

test("a dropped file is imported after its question, then exported and replayed", async ({ page }) => {
  await page.goto(`${running.url}/topics?filter=game/%23`);
  await expect(button(page, "Import")).toBeEnabled();
  const dataTransfer = await page.evaluateHandle(
    (text) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([text], "mqttx.json"));
      return transfer;
    },
    readFileSync(capture("mqttx-desktop.json"), "utf8"),
  );
  await page.dispatchEvent("body", "drop", { dataTransfer });
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel(/Where was it recorded/).selectOption("Europe/Berlin");
  await dialog.getByRole("button", { name: "Import" }).click();
  await expect(dialog).toContainText("Imported 12 of 12 messages (MQTTX JSON)");
  await page.keyboard.press("Escape");

  await button(page, "Export").click();
  await dialog.getByText("JSON Lines").click();
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Download").click()]);
  expect(readFileSync(await download.path(), "utf8")).toBe(await recordedText(running, "game/#"));
  await expect(dialog).toContainText("Exported 12 messages");
  await page.keyboard.press("Escape");

  await button(page, "Replay").click();
  await dialog.getByLabel("Topic prefix").fill("again");
  await dialog.getByLabel("Loop until stopped").check();
  await button(page, "Start replay").click();
  await expect.poll(() => recordedText(running, "again/game/k1/config")).toContain('"retain":false');
  await page.keyboard.press("Escape");
  await button(page, "Pause replay").click();
  await expect(page.getByRole("group", { name: "Replay of game/#" })).toContainText("Paused");
  await button(page, "Stop replay").click();
  await expect(page.getByRole("group", { name: "Replay of game/#" })).toContainText("Stopped");
});

test("sessions are searched, sorted, named, pinned, clipped, compared and deleted", async ({ page }) => {
  const session = (device: string, day: number, lengthMs: number, frameMs: number, errors: number) => {
    const line = (kind: string, t: number, json: object) => ({
      time: START + day * 86_400_000 + t,
      topic: `playtwin/v1/up/racer/${device}/${kind}`,
      payload: JSON.stringify({ session: `${device}-run`, t, ...json }),
    });
    return [
      line("status", 0, { online: true, build: `1.${day}`, tags: [`hall-${day}`] }),
      line("board", 1, { cols: 1, cells: [2] }),
      ...Array.from({ length: errors }, (_, i) => line("event", 2 + i, { name: "crash", level: "error" })),
      line("profile", lengthMs, { frames: [{ ms: frameMs }] }),
    ];
  };
  await add([...session("ann", 0, 9000, 16, 1), ...session("bob", 2, 3000, 50, 0), ...session("cy", 4, 6000, 30, 2)]);
  await page.goto(`${running.url}/sessions?game=racer`);
  const names = page.getByRole("table").getByRole("link");
  const expectOrder = (...devices: string[]) => expect(names).toHaveText(devices.map((device) => `${device}-run`));
  await expectOrder("cy", "bob", "ann");
  await expectAccessible(page);
  await button(page, "Length").click();
  await expectOrder("ann", "cy", "bob");
  await button(page, "p95 frame").click();
  await expectOrder("bob", "cy", "ann");
  await button(page, "Errors").click();
  await expectOrder("cy", "ann", "bob");
  const filters = { Device: "bob", Build: "1.2", Tag: "hall-2", "Search sessions": "BOB" };
  for (const [label, value] of Object.entries(filters)) {
    const field = page.getByRole("search").getByLabel(label, { exact: true });
    await field.fill(value);
    await expectOrder("bob");
    await field.fill("");
    await expect(names).toHaveCount(3);
  }
  await page.getByLabel("From", { exact: true }).fill("2023-11-16T00:00");
  await expectOrder("cy", "bob");

  await page.goto(`${running.url}/sessions/racer/ann/ann-run?t=5000&from=4000&to=6000`);
  await button(page, "Name and note").click();
  await page.getByLabel("Name", { exact: true }).fill("<b>Hitch</b>");
  await page.getByLabel("Note", { exact: true }).fill("after the jump");
  await button(page, "Save").click();
  await page.getByRole("button", { name: /^Pin/ }).click();
  await button(page, "Export clip").click();
  await page.getByText("JSON Lines").click();
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Download").click()]);
  expect(readFileSync(await download.path(), "utf8").match(/ann\/\w+/g)).toEqual(["ann/status", "ann/board"]);

  await page.goto(`${running.url}/sessions?game=racer`);
  const row = (text: string) => page.getByRole("row").filter({ hasText: text });
  await expect(row("<b>Hitch</b>")).toContainText("after the jump");
  await expect(row("Hitch").getByRole("button", { name: /^Pin/ })).toHaveAttribute("aria-pressed", "true");
  await row("bob").getByLabel("More actions").click();
  await page.getByRole("menuitem", { name: "Delete" }).click();
  await button(page, "Delete").click();
  await expect(names).toHaveCount(2);
  for (const text of ["Hitch", "cy-run"]) await row(text).getByRole("checkbox").check();
  await page.getByRole("link", { name: "Compare" }).click();
  await expect(page).toHaveURL(/compare\?game=racer&a=session%3Aann%2Fann-run&b=session%3Acy%2Fcy-run/);
});
