// From a click on the timeline of a long session to the frame after the one that draws its 200 bodies there.
// It is timed without rasterising the twin, which a GPU would do, and then with that done in software.
import { median, quantile } from "simple-statistics";
import { sessionPath } from "../shared/protocol/topics.ts";
import { startConsole } from "../tests/support/console.ts";
import { TestStore } from "../tests/support/store.ts";
import { until } from "../tests/support/until.ts";
import type { Benchmark } from "./benchmark.ts";
import { launchBrowser, memoryMb, openProbed } from "./dashboard/probe.ts";
import { BODIES, key, longRecording } from "./store/long-recording.ts";
import { scattered } from "./store/timing.ts";

const WARM_UP_SEEKS = 4;
const SEEKS = 30;
const MATRIX_FLOATS = 16;

/** Resolves to the time from the next press until a frame has followed the upload of every body's place. */
function timeNextSeek(floats: number): Promise<number> {
  return new Promise((resolve) => {
    const pressed = ({ timeStamp }: Event): void => {
      probe.onUpload = (uploaded) => {
        if (uploaded === floats) requestAnimationFrame(() => resolve(performance.now() - timeStamp));
      };
    };
    addEventListener("pointerdown", pressed, { once: true, capture: true });
  });
}

async function measureSeeks(hours: number): Promise<{ delaysMs: number[]; megabytes: number }> {
  const data = await new TestStore().open();
  await data.fill(longRecording(hours), 100);
  await data.store.close();
  const playtwin = await startConsole({ dataDir: data.dataDir });
  const browser = await launchBrowser();
  try {
    const page = await openProbed(browser, `${playtwin.url}/sessions/${sessionPath(key)}?t=0`);
    const axis = page.getByRole("slider", { name: "Timeline" });
    await page.getByText(`${BODIES} bodies`).waitFor();
    const { x = 0, y = 0, width = 0 } = (await axis.boundingBox()) ?? {};
    const delaysMs: number[] = [];
    for (let seek = 1; seek <= WARM_UP_SEEKS + SEEKS * 2; seek++) {
      if (seek === WARM_UP_SEEKS + SEEKS + 1) await page.evaluate("probe.skipsDrawing = false");
      await page.mouse.move(x + scattered(seek) * width, y + 10);
      // Some seeks come while the surroundings of the last one are still being loaded.
      await page.waitForTimeout(100 + (seek % 4) * 100);
      const timed = page.evaluate(timeNextSeek, BODIES * MATRIX_FLOATS);
      await page.evaluate(() => {});
      await page.mouse.down();
      delaysMs.push(await timed);
      await page.mouse.up();
      const isAtClick = async (): Promise<boolean> =>
        Math.abs(Number(await axis.getAttribute("aria-valuenow")) / (hours * 3_600_000) - scattered(seek)) < 0.01;
      await until("the cursor to be at the click", isAtClick);
    }
    return { delaysMs: delaysMs.slice(WARM_UP_SEEKS), megabytes: await memoryMb(page) };
  } finally {
    await browser.close();
    await playtwin.close();
    await data.close();
  }
}

const benchmark: Benchmark = async (report) => {
  for (const hours of process.env.PLAYTWIN_BENCH_LONG ? [1, 10] : [1]) {
    const { delaysMs, megabytes } = await measureSeeks(hours);
    const [skipped, drawn] = [delaysMs.slice(0, SEEKS), delaysMs.slice(SEEKS)];
    report({
      name: `Seek to the screen in ${hours} h of 200 bodies and profile, without rasterising, median`,
      value: median(skipped),
      unit: "ms",
    });
    report({ name: "  p95", value: quantile(skipped, 0.95), unit: "ms", atMost: 100 });
    report({ name: "  with the twin rasterised in software, median", value: median(drawn), unit: "ms" });
    report({ name: "  p95", value: quantile(drawn, 0.95), unit: "ms", atMost: 100 });
    report({
      name: `  memory of the page and its worker after ${delaysMs.length} seeks`,
      value: megabytes,
      unit: "MB",
    });
  }
};

export default benchmark;
