// The Fleet page at 1920x1080 with 1,000 devices connected. Those on the screen play at the SDK's full rate, half
// with a board and half with 12 bodies; the others move every few seconds, so that the console is not what is timed.
import type { Page } from "@playwright/test";
import { median } from "simple-statistics";
import { startConsole } from "../../tests/support/console.ts";
import type { Benchmark } from "../benchmark.ts";
import { Fleet, unixNow } from "../scale/fleet.ts";
import { playedLines } from "../scale/scripts.ts";
import { launchBrowser, loadedKilobytes, measureFrames, memoryMb, openProbed } from "./probe.ts";

const DEVICES = 1000;
const BUSY_PER_GAME = 53;
const WARM_UP_MS = 6000;
const MEASURED_MS = 6000;
const MEMORY_MS = process.env.PLAYTWIN_BENCH_LONG ? 30 * 60_000 : 15_000;
/** The worker's heap swings by 15 MB with its garbage and with the time since a keyframe, so one reading says little. */
const READINGS = process.env.PLAYTWIN_BENCH_LONG ? 31 : 7;
const READING_MS = 1100;

async function usualMemoryMb(page: Page): Promise<number> {
  const readings: number[] = [];
  for (let i = 0; i < READINGS; i++) {
    const [megabytes] = await Promise.all([memoryMb(page), page.waitForTimeout(READING_MS)]);
    readings.push(megabytes);
  }
  return median(readings);
}

const benchmark: Benchmark = async (report) => {
  const script = await playedLines(
    Math.ceil((WARM_UP_MS + MEASURED_MS + MEMORY_MS + 2 * READINGS * READING_MS) / 1000) + 2,
  );
  const boards = script.filter(({ kind }) => kind === "board");
  const games = [
    { game: "boards", count: BUSY_PER_GAME, lines: script.filter(({ kind }) => kind !== "physics") },
    { game: "bodies", count: BUSY_PER_GAME, lines: script.filter(({ kind }) => kind !== "board") },
    { game: "others", count: DEVICES - 2 * BUSY_PER_GAME, lines: boards.filter((_, i) => i % 8 === 0) },
  ];
  const playtwin = await startConsole();
  const browser = await launchBrowser();
  const fleets = await Promise.all(games.map(({ game, count }) => Fleet.connect(playtwin.mqttUrl, game, count)));
  try {
    const page = await openProbed(browser, `${playtwin.url}/?size=small`, {
      width: 1920,
      height: 1080,
      savesData: true,
    });
    await page.getByText("No devices yet").waitFor();

    const playing = Promise.all(fleets.map((fleet, i) => fleet.play(games[i]?.lines ?? [], unixNow())));
    await page.waitForTimeout(WARM_UP_MS);
    report({
      name: "First load, with its worker, font and miniatures",
      value: await loadedKilobytes(page),
      unit: "kB gzip",
      atMost: 600,
    });
    const cost = await measureFrames(page, MEASURED_MS);
    const beforeMb = await usualMemoryMb(page);
    await page.waitForTimeout(MEMORY_MS);
    const afterMb = await usualMemoryMb(page);
    await page.getByText("1,000 devices, 1,000 live").waitFor();
    const visible = await page.evaluate(
      () =>
        [...document.querySelectorAll("li")].filter((card) => card.getBoundingClientRect().top + 60 < innerHeight)
          .length,
    );
    await playing;
    report({ name: `Miniatures on the screen, of ${DEVICES} devices`, value: visible, unit: "", atLeast: 100 });
    report({
      name: "All JS of the page, per frame of the display",
      value: cost.jsMsPerFrame,
      unit: "ms/frame",
      atMost: 4,
    });
    report({ name: "The same, per redraw of the wall (30 a second)", value: cost.jsMsPerDrawnFrame, unit: "ms/frame" });
    report({ name: "Draw calls", value: cost.drawCalls, unit: "a frame", atMost: 10 });
    report({ name: "Frame rate, without rasterising", value: cost.fps, unit: "fps" });
    report({ name: `Memory of the page and its worker, median of ${READINGS} readings`, value: beforeMb, unit: "MB" });
    report({
      name: `The same, ${MEMORY_MS / 1000} s later`,
      value: afterMb,
      unit: "MB",
      atMost: Math.ceil(beforeMb * 1.2),
    });
  } finally {
    for (const fleet of fleets) fleet.close();
    await browser.close();
    await playtwin.close();
  }
};

export default benchmark;
