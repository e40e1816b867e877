import { expect, type Page } from "@playwright/test";
import { connectAsync, type MqttClient } from "mqtt";
import { importRecording } from "../../shared/api/recordings.ts";
import { startConsole, type TestConsole } from "../support/console.ts";
import { sessionSender } from "../support/profiled-session.ts";
import { test } from "../support/saving-data.ts";

let running: TestConsole;
let client: MqttClient;

test.use({ timezoneId: "UTC", locale: "en-GB" });

test.beforeAll(async () => {
  running = await startConsole();
  client = await connectAsync(running.mqttUrl);
});

test.afterAll(async () => {
  await client?.endAsync();
  await running?.close();
});

/** A live device with an event each second, whose Events panel is open. */
async function openEvents(page: Page, device: string, count: number) {
  const { send } = sessionSender(client, { game: "quest", device, session: "s" });
  const events = (from: number, to: number, offsetMs = 0) =>
    Promise.all(
      Array.from({ length: to - from }, (_, i) =>
        send("event", { t: (from + i) * 1000 + offsetMs, name: `e${from + i}.${offsetMs}` }),
      ),
    );
  await send("status", { t: 0, online: true, heartbeatMs: 0 });
  await events(0, count);
  await page.goto(`${running.url}/devices/quest/${device}?panel=events`);
  const row = (name: string) => page.getByTestId("events").getByText(name, { exact: true });
  await expect(row(`e${count - 1}.0`)).toBeInViewport();
  return { send, events, row };
}

test("the live list of events follows, and holds still under a reader", async ({ page }) => {
  const { events, row } = await openEvents(page, "reader", 100);
  const list = page.getByTestId("events");
  const holdsRows = (count: number) =>
    expect.poll(() => list.evaluate(({ scrollHeight }) => scrollHeight)).toBe(count * 26);
  await holdsRows(100);
  await events(100, 110);
  await expect(row("e109.0")).toBeInViewport();

  await row("e105.0").hover();
  const hovered = await row("e105.0").boundingBox();
  await events(110, 120);
  await holdsRows(120);
  expect(await row("e105.0").boundingBox()).toEqual(hovered);

  await list.evaluate((element) => element.scrollTo(0, 40 * 26));
  await page.mouse.move(5, 5);
  await expect(page.getByRole("button", { name: "Follow" })).toBeVisible();
  const scrolledTo = await row("e45.0").boundingBox();
  const read = list.getByRole("button", { name: "e45.0" });
  await read.focus();
  await events(120, 130);
  await events(0, 40, 500);
  await holdsRows(170);
  expect(await row("e45.0").boundingBox()).toEqual(scrolledTo);
  await expect(read).toBeFocused();
  await page.getByRole("button", { name: "Follow" }).click();
  await expect(row("e129.0")).toBeInViewport();
  await row("e129.0").click();
  await expect(page.getByText('"name": "e129.0"')).toBeVisible();
  await expect(row("e129.0")).toBeInViewport();
});

test("a list that is opened after its events have come starts at the newest", async ({ page }) => {
  const { row } = await openEvents(page, "latecomer", 100);
  await page.getByRole("tab", { name: "Overview" }).click();
  await page.getByRole("tab", { name: "Events" }).click();
  await expect(row("e99.0")).toBeInViewport();
  await expect(page.getByRole("button", { name: "Follow" })).toBeHidden();
});

test("the arrows walk the events, and Tab passes them in one step", async ({ page }) => {
  const { row } = await openEvents(page, "walker", 100);
  // The newest is loaded first.
  await expect(row("e96.0")).toBeInViewport();
  await page.getByLabel("Show", { exact: true }).press("Tab");
  for (let i = 0; i < 3; i++) await page.keyboard.press("ArrowUp");
  await expect(page.getByRole("button", { name: "e96.0" })).toBeFocused();
  await expect(page.getByTestId("events").locator("[tabindex='0']")).toHaveCount(1);
});

test("a search finds a word deep in an event's data and shows it, behind the whole name", async ({ page }) => {
  const { send, row } = await openEvents(page, "searcher", 3);
  const name = "inventory-snapshot-saved";
  await send("event", { t: 3000, name, data: { items: "sword ".repeat(400), path: "C:\\saves\\Needle" } });
  for (const word of ["needle", "C:\\saves"]) {
    await page.getByLabel("Search the events").fill(word);
    await expect(page.getByTestId("events").getByRole("button")).toHaveText([/inventory-snapshot-saved ….*Needle/]);
  }
  expect(await row(name).evaluate(({ scrollWidth, clientWidth }) => scrollWidth - clientWidth)).toBe(0);
});

test("the timeline's keys work on a tab, which keeps its arrows if the keyboard led to it", async ({ page }) => {
  await openEvents(page, "keys", 10);
  const tab = (name: string) => page.getByRole("tab", { name });
  await tab("Events").click();
  await page.keyboard.press("Home");
  await expect(page).toHaveURL(/\/sessions\/.*t=0/);
  await page.keyboard.press("ArrowRight");
  await expect(page).toHaveURL(/t=1000/);
  await page.keyboard.press("End");
  await expect(page).toHaveURL(/\/devices\//);
  await expect(tab("Events")).toHaveAttribute("aria-selected", "true");

  await page.getByLabel("Search the events").fill("e");
  await page.keyboard.press("Home");
  await page.keyboard.type("il");
  await expect(page.getByLabel("Search the events")).toHaveValue("ile");

  await page.keyboard.press("Tab");
  await tab("Events").focus();
  await page.keyboard.press("ArrowLeft");
  await expect(tab("Inspector")).toHaveAttribute("aria-selected", "true");
  await page.keyboard.press("Home");
  await expect(page).toHaveURL(/t=0/);
  await page.keyboard.press("End");
  await expect(page).toHaveURL(/\/devices\//);
  await expect(tab("Inspector")).toHaveAttribute("aria-selected", "true");
});

test("a chart under a wildcard has a line for each topic, and ticks that differ and fit, over clock time", async ({
  page,
}) => {
  const start = Date.parse("2026-05-01T09:00:00Z");
  const lines = Array.from({ length: 60 }, (_, i) => ({
    time: start + i * 60_000,
    topic: `van/${i % 2}/gps`,
    payload: JSON.stringify({ lat: (52.5201 + i / 200_000).toFixed(6), metres: 120_000_000 + i * 500_000 }),
  }));
  await running.api(importRecording, { body: new Blob(lines.map((line) => `${JSON.stringify(line)}\n`)) });
  await page.goto(`${running.url}/topics?filter=${encodeURIComponent("van/+/gps")}`);
  await page.getByRole("button", { name: '"52.520395"' }).click();
  const chart = page.getByRole("figure");
  await expect(chart.locator("svg path")).toHaveCount(2);
  for (const text of ["van/0/gps", "van/1/gps", "52.5201", "52.5204", "09:30"]) await expect(chart).toContainText(text);

  await page.getByRole("button", { name: "149500000" }).click();
  const [tick, figure] = [await chart.getByText("150,000,000").boundingBox(), await chart.boundingBox()];
  expect(tick?.x).toBeGreaterThanOrEqual(figure?.x ?? Infinity);
});
