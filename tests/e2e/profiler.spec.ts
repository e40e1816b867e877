import { readFileSync } from "node:fs";
import AxeBuilder from "@axe-core/playwright";
import { expect, type Locator, type Page } from "@playwright/test";
import { connectAsync, type MqttClient } from "mqtt";
import { getFindings } from "../../shared/api/profiles.ts";
import { setTarget } from "../../shared/api/targets.ts";
import { startConsole, type TestConsole } from "../support/console.ts";
import { sessionSender } from "../support/profiled-session.ts";
import { test } from "../support/saving-data.ts";
import type { Frame } from "../support/simulated-frames.ts";
import { openInSpeedscope } from "../support/speedscope.ts";

let running: TestConsole;
let client: MqttClient;

const SESSION_MS = 400_000;
const HITCH_T = 300_000;

const frameOf = (t: number, ms: number, aiMs: number): Frame => ({
  t,
  ms,
  zones: [
    { name: "Update", ms: aiMs + 1 },
    { name: "<b>AI</b>", ms: aiMs, depth: 1 },
    { name: "Render", ms: 4 },
    { name: "Mix", ms: 3, thread: "Audio" },
  ],
  counters: { heapBytes: 2 ** 25, enemies: Math.floor(t / 100_000) },
});

const framesOf = (lengthMs: number, ms: number, aiMs = 2): Frame[] =>
  Array.from({ length: Math.floor(lengthMs / ms) }, (_, i) => frameOf(i * ms, ms, aiMs));

const sender = (device: string, session: string) => sessionSender(client, { game: "racer", device, session });

test.beforeAll(async () => {
  running = await startConsole();
  client = await connectAsync(running.mqttUrl);
  const long = sender("desk", "long");
  const frames = framesOf(SESSION_MS, 20);
  frames.splice(HITCH_T / 20, 5, frameOf(HITCH_T, 100, 90));
  await long.frames(frames);
  for (const [t, tile] of [
    [0, 2],
    [HITCH_T, 64],
    [HITCH_T + 50, 128],
  ])
    await long.send("board", { t, cols: 1, cells: [tile] });
  await long.send("event", { t: HITCH_T - 500, name: "boss" });
  for (const [build, ms] of [
    ["old", 16],
    ["new", 20],
  ] as const) {
    for (const device of ["a", "b", "c"]) {
      await sender(device, build).send("status", { t: 0, online: true, build });
      await sender(device, build).frames(framesOf(2000, ms, ms - 14));
    }
  }
});

test.afterAll(async () => {
  await client?.endAsync();
  await running?.close();
});

const show = (page: Page, view: string) =>
  page.getByRole("radiogroup", { name: "Profiler view" }).getByText(view).click();
const figure = (page: Page, name: string): Locator => page.locator(`dt:text-is("${name}") + dd`);
const rowsOf = (page: Page): Locator => page.getByRole("table", { name: "Zone hierarchy" }).getByRole("rowheader");

/** Where a row of a canvas has paint, as shares of its width. */
const painted = (canvas: Locator, fromTop: number): Promise<number[]> =>
  canvas.evaluate((element: HTMLCanvasElement, share) => {
    const row =
      element.getContext("2d")?.getImageData(0, Math.floor(element.height * share), element.width, 1).data ?? [];
    return Array.from({ length: element.width }, (_, x) => x).flatMap((x) => (row[4 * x + 3] ? x / element.width : []));
  }, fromTop);

async function expectAccessible(page: Page, selector: string): Promise<void> {
  const { violations } = await new AxeBuilder({ page }).include(selector).analyze();
  expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0]?.html}`)).toEqual([]);
}

test("one spike in 20,000 frames leads to its moment, its zone and its cause", async ({ page }) => {
  await page.goto(`${running.url}/sessions/racer/desk/long?t=1000&panel=profiler`);
  await expect(page.getByText("19,996 frames")).toBeVisible();
  await expect(figure(page, "Median")).toHaveText("20 ms");
  await expect(figure(page, "Max")).toHaveText("100 ms");
  await expect(figure(page, "1% low")).toHaveText("49 fps");
  await expect(page.getByRole("list", { name: "Worst frames" }).getByRole("link")).toHaveCount(10);
  await page.getByRole("button", { name: "<b>AI</b>" }).click();
  await expect(figure(page, "Max")).toHaveText("90 ms");
  await expectAccessible(page, "[role=tabpanel]");

  // The cursor is minutes away, so the spike is drawn from the summaries.
  const strip = page.getByRole("img", { name: /Frame times against a target of 16.7 ms/ });
  await expect.poll(async () => (await painted(strip, 0.3)).filter((x) => x > 0.1)).toEqual([expect.closeTo(0.75, 2)]);
  const { x = 0, y = 0, width = 0 } = (await strip.boundingBox()) ?? {};
  await page.mouse.click(x + 0.75 * width + 3, y + 30);
  await expect(page.getByRole("gridcell")).toHaveText("64");

  await show(page, "Hierarchy");
  await expect(page.getByTestId("frame")).toHaveText("100 ms at 5:00.000");
  await expect(page.getByRole("row", { name: /^Update/ }).getByRole("cell")).toHaveText(["91 ms", "1 ms", "1", "91%"]);
  await page.getByRole("button", { name: "Self" }).click();
  await expect(rowsOf(page)).toHaveText(["Main", "Render", "Update", "<b>AI</b>", "Audio", "Mix"]);
  await page.getByRole("searchbox", { name: "Search zones" }).fill("ai<");
  await expect(rowsOf(page)).toHaveText(["Main", "Update", "<b>AI</b>"]);
  await page.getByRole("button", { name: "Next frame" }).click();
  await expect(page.getByTestId("frame")).toHaveText("20 ms at 5:00.100");
  await expect(page.getByRole("gridcell")).toHaveText("128");

  await show(page, "Findings");
  const findings = page.getByRole("list", { name: "Findings" }).getByRole("listitem");
  await expect(findings).toHaveText([
    /50 fps for 7 min.*very even/,
    /Hitch of 100 ms.*<b>AI<\/b> grew from 2 ms to 90 ms.*Event: boss/,
  ]);
  await findings.getByRole("link", { name: "Flame chart" }).click();
  await page
    .getByRole("img", { name: /Flame chart of the threads Main, Audio/ })
    .hover({ position: { x: 200, y: 66 } });
  await expect(page.getByText("<b>AI</b>: 90 ms from 0 ms on Main")).toBeVisible();

  await show(page, "Counters");
  await expect(page.getByRole("list", { name: "Counters" }).getByRole("listitem")).toHaveText([
    "Heap32 MB",
    "enemies3",
  ]);

  // Zoomed in as far as it goes, the one frame fills the strip.
  await page.mouse.move(x + 0.75 * width, y + 30);
  await page.mouse.wheel(0, -3500);
  await expect.poll(async () => (await painted(strip, 0.3)).length / width).toBeGreaterThan(0.2);
});

test("a selected range is analysed, exported and compared, against a target that can be changed", async ({ page }) => {
  await page.goto(
    `${running.url}/sessions/racer/desk/long?t=20000&from=20000&to=30000&panel=profiler&profiler=hierarchy`,
  );
  await page.getByText("Range", { exact: true }).click();
  await expect(page.getByRole("row", { name: /^Render/ }).getByRole("cell")).toHaveText(["2 s", "2 s", "500", "20%"]);
  await page.getByRole("textbox", { name: "Target frame rate" }).fill("30");
  await expect(page.getByRole("img", { name: /target of 33.3 ms/ })).toBeVisible();
  await running.api(setTarget, { params: { game: "racer" }, body: { fps: 60 } });

  const choose = async (item: string): Promise<void> => {
    await page.getByRole("button", { name: "Export or compare" }).click();
    await page.getByRole("menuitem", { name: item }).click();
  };
  const download = async (item: string): Promise<string> => {
    const [file] = await Promise.all([page.waitForEvent("download"), choose(item)]);
    const path = test.info().outputPath(file.suggestedFilename());
    await file.saveAs(path);
    return path;
  };
  expect(
    readFileSync(await download("Frames as CSV"), "utf8")
      .trim()
      .split("\n"),
  ).toHaveLength(501);
  const trace = await download("Trace for");
  expect(readFileSync(trace, "utf8").match(/"name":"Frame"/g)).toHaveLength(500);
  const viewer = await page.context().newPage();
  await openInSpeedscope(viewer, trace);
  await expect(viewer.getByText("Frames (tid 1) (1/3)")).toBeVisible();
  await viewer.close();

  await choose("Compare with all before it");
  await expect(page.getByRole("status", { name: "Verdict" })).toContainText("No clear change");
  await page.getByRole("group", { name: "Candidate" }).getByLabel("To (s)").fill("21");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("status", { name: "Verdict" })).toContainText("Too little data");
});

test("two builds are picked and get a verdict, with the zone behind it", async ({ page }) => {
  await page.goto(`${running.url}/compare`);
  for (const [side, build] of [
    ["Baseline", "old"],
    ["Candidate", "new"],
  ]) {
    await page.getByRole("combobox", { name: `${side} build` }).click();
    await page.getByRole("option", { name: `${build} · 3 sessions` }).click();
  }
  await expect(page.getByRole("status", { name: "Verdict" })).toContainText(
    "SlowerMean frame time went from 16 ms to 20 ms",
  );
  await expect(page.getByRole("row", { name: /AI/ })).toContainText("+4 ms+200.0%");
  await expect(page.getByRole("region", { name: "By device" }).getByRole("row")).toContainText([
    "By device",
    /a1 and 1 sessions.*\+25.0%/,
    /b1/,
    /c1/,
  ]);
  await expectAccessible(page, "main");
  await page.getByRole("button", { name: "Swap sides" }).click();
  await page.reload();
  await expect(page.getByRole("status", { name: "Verdict" })).toContainText("Faster");
});

test("a game's own measure is picked, stands in the address, and is better only once that is said", async ({
  page,
}) => {
  for (const [i, score] of [10, 12, 11, 30, 32, 31].entries()) {
    const { send } = sessionSender(client, { game: "quiz", device: "desk", session: `s${i}` });
    await send("status", { online: true, build: i < 3 ? "old" : "new" });
    await send("event", { name: "<b>won</b>", data: { score } });
    await send("status", { online: false });
  }
  await page.goto(`${running.url}/compare?game=quiz&a=build:old&b=build:new`);
  await page.getByLabel("Verdict by").selectOption("The game's own measure");
  await page.getByRole("combobox", { name: "Event or watch value" }).click();
  await page.getByRole("option", { name: "<b>won</b>" }).click();
  const verdict = page.getByRole("status", { name: "Verdict" });
  await expect(verdict).toContainText('No clear changeShare of sessions with "<b>won</b>" went from 100% to 100%');
  await page.getByLabel("Number").selectOption("score");
  await expect(verdict).toContainText(/^HigherMean score of .* went from 11 to 31/);
  await page.getByLabel("Better is").selectOption("Lower");
  await page.reload();
  await expect(verdict).toContainText("Worse: higher");
  await expect(page.getByRole("row", { name: /desk/ })).toContainText("3 and 3 sessions1131+20+181.8%");
  await expectAccessible(page, "main");
});

test("the panel follows a live session from before its first frame", async ({ page }) => {
  const live = sender("phone", "live");
  await live.send("status", { t: 0, online: true });
  await page.goto(`${running.url}/devices/racer/phone?panel=profiler`);
  await expect(page.getByText("No frames yet")).toBeVisible();
  const frames = framesOf(3000, 20);
  await live.frames(frames.slice(0, 50));
  await expect(page.getByText("· 50 frames")).toBeVisible();
  await live.frames(frames.slice(50));
  await expect(page.getByText("· 150 frames")).toBeVisible();
});

test("any target is remembered for its game alone, and the all-clear names it", async ({ page, browser }) => {
  const key = { game: "headset", device: "quest", session: "one" };
  await sessionSender(client, key).frames(framesOf(12_000, 16));
  const address = `${running.url}/sessions/headset/quest/one?panel=profiler&profiler=findings`;
  await page.goto(address);
  await expect(page.getByText("Nothing stands out")).toBeVisible();
  await expect(page.getByRole("list", { name: "Checked", exact: true })).toContainText("against a target of 60 fps");
  await expect(page.getByRole("list", { name: "Not checked" })).toContainText("no fixedSteps counter");
  await expectAccessible(page, "[role=tabpanel]");
  await page.getByRole("textbox", { name: "Target frame rate" }).fill("72");
  await expect(page.getByRole("list", { name: "Findings" })).toContainText("62.5 fps for 12 s");

  const other = await browser.newPage();
  await other.goto(address);
  await expect(other.getByRole("textbox", { name: "Target frame rate" })).toHaveValue("72");
  await other.goto(`${running.url}/sessions/racer/a/old?panel=profiler`);
  await expect(other.getByRole("textbox", { name: "Target frame rate" })).toHaveValue("60");
  await other.close();
  expect((await running.api(getFindings, { params: key })).findings).toMatchObject([{ kind: "slow" }]);
});

test("the Analyzer and Findings follow backlog that fills the middle of a past session", async ({ page }) => {
  const past = sender("kiosk", "past");
  const frames = framesOf(12_000, 16);
  frames.splice(400, 10, frameOf(6400, 160, 150));
  await past.frames([...frames.slice(0, 120), ...frames.slice(-120)]);
  await sender("kiosk", "next").send("status", { t: 0, online: true });
  await page.goto(`${running.url}/sessions/racer/kiosk/past?panel=profiler`);
  await expect(page.getByText("· 240 frames")).toBeVisible();
  await past.frames(frames.slice(120, 300));
  await expect(page.getByText("· 420 frames")).toBeVisible();
  await show(page, "Findings");
  await expect(page.getByRole("list", { name: "Not checked" })).toContainText("5 s without frames");
  await past.frames(frames.slice(300, -120));
  await expect(page.getByRole("list", { name: "Findings" })).toContainText("Hitch of 160 ms");
});
