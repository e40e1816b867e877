import { readFileSync } from "node:fs";
import AxeBuilder from "@axe-core/playwright";
import { expect } from "@playwright/test";
import { getAlert } from "../../shared/api/alerts.ts";
import { startConsole } from "../support/console.ts";
import { PlainDevice } from "../support/plain-device.ts";
import { test } from "../support/saving-data.ts";

const DIED = "it's <b>over</b>";
let server;

const select = (page, name) => page.getByRole("combobox", { name, exact: true });
const button = (page, name) => page.getByRole("button", { name, exact: true });
const momentsOf = (page) => page.getByRole("list", { name: "Moments" }).getByRole("link");
const expectAccessible = async (page) =>
  expect((await new AxeBuilder({ page }).include("main").analyze()).violations).toEqual([]);

test.beforeAll(async () => {
  server = await startConsole();
  for (const [name, build, scores] of [
    ["desk", "1.4", [10, 30, "none"]],
    ["phone", "1.5", [70]],
    ["idle", "1.5", []],
  ]) {
    const device = await new PlainDevice({ game: "kart", device: name, build }).connect(server.mqttUrl);
    await device.send("event", { t: 1000, name: "start" });
    for (const [i, score] of scores.entries())
      await device.send("event", { t: 5000 + 3000 * i, name: DIED, data: { "lap.score": score, cause: "lava" } });
    await device.leave();
  }
});
test.afterAll(() => server.close());

test("a chart is built without SQL, leads to its moments, and is saved, linked and watched", async ({ page }) => {
  await page.goto(`${server.url}/explore`);
  await select(page, "Event or value").selectOption(`${DIED} (4)`);
  await select(page, "Number in its data").selectOption('"lap.score"');
  await select(page, "Split by").selectOption("Build");
  await select(page, "Along").selectOption("Session time");
  const totals = page.getByRole("region", { name: "The whole period" }).getByRole("row");
  await expect(totals).toHaveText(["BuildEventsMean", "1.4220", "1.5170"]);
  await page.getByRole("slider").hover({ position: { x: 1, y: 100 } });
  await expect(page.getByRole("slider")).toContainText("0:00 to 0:01 of a session1.4 – (0 events)");
  await page.getByRole("slider").press("End");
  await expect(momentsOf(page)).toHaveText([/^desk30 .*at 0:08.0/]);
  await expectAccessible(page);

  await page.getByText("Distribution", { exact: true }).click();
  // The pointer has not been over the chart, as a finger never has.
  await page.getByRole("slider").locator("rect").last().click();
  await expect(select(page, "Series").locator(":checked")).toHaveText("1.5");
  await page.reload();
  await momentsOf(page).click();
  await expect(page).toHaveURL(/\/sessions\/kart\/phone\/s1\?t=5000/);
  await page.goBack();

  await page.getByText("Funnel", { exact: true }).click();
  await button(page, "Add a step").click();
  await button(page, "Move the step up").last().click();
  const bars = page.getByRole("list", { name: "Funnel" }).getByRole("button");
  await expect(bars).toHaveText([/^1.4100/, /^1.5100.*2 sessions/, /^1.4100/, /^1.550.*1 session.*4 s/, "1 stopped"]);
  await bars.last().click();
  await expect(momentsOf(page)).toHaveText([/^idle/]);

  await button(page, "Save").click();
  await page.getByRole("textbox", { name: "Name" }).fill("Who finishes?");
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(/saved=Who/);
  await page.goto(`${server.url}/explore`);
  await button(page, "Saved").click();
  await page.getByRole("link", { name: "Who finishes?" }).click();
  await expect(bars).toHaveCount(5);

  await button(page, "Alert").click();
  await page.getByRole("menuitem", { name: /percentage of sessions that finish/ }).click();
  await page.getByRole("textbox", { name: "Threshold" }).fill("70");
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(/\/alerts/);
  const finding = async () =>
    (await server.api(getAlert, { params: { name: "who-finishes" } })).status.details[0]?.text;
  await expect.poll(finding).toMatch(/gives 66\.6/);
});

test("SQL is completed, run, cancelled, explained, exported, and its rows open their moments", async ({ page }) => {
  await page.goto(`${server.url}/explore?event=start&split=build`);
  await button(page, "Open as SQL").click();
  const editor = page.getByRole("textbox", { name: "SQL" });
  const table = page.getByRole("region", { name: "Rows" });
  await expect(editor).toContainText("name = 'start'");
  await page.getByText("Bar", { exact: true }).click();
  await expect(page.getByRole("figure", { name: "value by time" })).toContainText("1.41.5");
  await expectAccessible(page);
  await page.getByText("Table", { exact: true }).click();
  const run = async (sql) => {
    await editor.fill(sql);
    await editor.press("ControlOrMeta+Enter");
  };

  await editor.fill("FROM events SELECT session, time WHERE ");
  await editor.pressSequentially("data.ca");
  await page.getByRole("option", { name: "cause" }).click();
  await editor.pressSequentially(" IS NOT NULL AND t = 8000");
  await editor.press("ControlOrMeta+Enter");
  await expect(table.getByRole("row")).toHaveCount(2);
  // Three devices have a session "s1", and the row does not name its own.
  await button(page, "Open the moment of row 1").click();
  await momentsOf(page).filter({ hasText: "desk" }).click();
  await expect(page).toHaveURL(/\/sessions\/kart\/desk\/s1\?t=8000/);
  await page.goBack();

  await run("SELECT 'é😀',\n  count(*) FORM events");
  await expect(page.getByRole("alert")).toHaveText(/near "events".\n\nLINE 2: {3}count\(\*\) FORM events\n {24}\^$/);
  await run("SELECT sum(hash(range)) FROM range(1000000000000)");
  const stopped = page.waitForEvent("requestfailed", (request) => request.postData()?.includes("hash(range)"));
  await button(page, "Cancel").click();
  await stopped;

  // It is too long for a request's first line, and is linked all the same.
  await run(`SELECT range AS n FROM range(100000) -- ${"é".repeat(4000)}`);
  await page.reload();
  await table.press("End");
  await expect(table.getByRole("cell", { name: "99999" })).toBeInViewport();
  expect(await table.getByRole("row").count()).toBeLessThan(60);
  await button(page, "Export").click();
  const download = page.waitForEvent("download");
  await page.getByRole("menuitem", { name: "CSV" }).click();
  expect(readFileSync(await (await download).path(), "utf8")).toMatch(/^\ufeff"n"\r\n0\r\n.*\r\n99999\r\n$/s);

  await editor.fill("SELECT 'never run'");
  await page.goBack();
  await expect(select(page, "Split by")).toHaveValue("build");
});

test("the page says why while the tables are not ready and when there are none", async ({ page }) => {
  const refuse = (status, error) => page.route("**/api/query", (route) => route.fulfill({ status, json: { error } }));
  await refuse(503, "The recording is still being indexed (41% is done).");
  await page.goto(`${server.url}/explore`);
  await expect(page.getByText("41% is done")).toBeVisible();
  await refuse(501, "DuckDB does not load here.");
  await expect(page.getByText("DuckDB does not load here.")).toBeVisible();
});
