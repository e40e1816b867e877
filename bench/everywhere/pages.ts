import { cpus } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import type { BrowserContext, Page } from "@playwright/test";
import { median } from "simple-statistics";
import { addProbe, launchBrowser, saveData } from "../dashboard/probe.ts";
import { numbersIn } from "../settings.ts";

const SESSION = "/sessions/game/d0/s0";
/** From the address being entered to the first move. */
const OPEN_MS = 2000;
const REST_MS = 120;
const MOST_REST_MS = 2000;
const [ROUNDS = process.env.PLAYTWIN_BENCH_LONG ? 9 : 3] = numbersIn("PLAYTWIN_BENCH_ROUNDS");

/** Each page with what shows that its data has come. */
export const pages = {
  "/": "li",
  "/sessions": `a[href^="/sessions/game/"]`,
  "/sessions?search=d0&sort=p95Ms": `a[href^="/sessions/game/d0/"]`,
  [SESSION]: "[role=gridcell]",
  [`${SESSION}?panel=profiler`]: "[aria-label='Worst frames']",
  [`${SESSION}?panel=config`]: "[role=tabpanel] :is(label, [role=note])",
  "/devices/game/d0": "[role=gridcell]",
  "/config": "label[title=gravity]",
  "/compare?game=game&a=build:0&b=build:0": "[aria-label=Verdict]",
  "/topics": "[role=treeitem]",
  "/connect": "[role=figure]",
};

/** These ask the tables for queries, and need events and a rule. */
export const tablePages = {
  "/errors": "[aria-label='Error groups'] li",
  "/explore": "[aria-label=Answer] [role=slider] svg",
  "/explore?mode=sql": "[aria-label=Rows] tbody td",
  "/alerts": "[aria-label=Rules] li",
};

/** These have a twin, which is timed too. */
const DRAWN = ["/", SESSION, "/devices/game/d0"];

/** Timed inside the page, up to the first frame that has the selector. Playwright's own wait polls too seldom. */
export const timeMove = (
  page: Page,
  address: string,
  selector: string,
): Promise<{ shownMs: number; drawnMs?: number }> =>
  page.evaluate(
    async ({ address, selector, isDrawn }) => {
      const [startMs, { drawCalls }] = [performance.now(), probe];
      async function until(holds: () => unknown): Promise<number> {
        do {
          await new Promise(requestAnimationFrame);
          if (performance.now() - startMs > 10_000)
            throw new Error(`${address} did not show ${selector}, or its twin.`);
        } while (!holds());
        return performance.now() - startMs;
      }
      history.pushState(null, "", address);
      const shownMs = await until(() => document.querySelector(`main ${selector}`));
      return { shownMs, drawnMs: isDrawn ? await until(() => probe.drawCalls > drawCalls) : undefined };
    },
    { address, selector, isDrawn: DRAWN.includes(address) },
  );

const busyMs = (): number => cpus().reduce((sum, { times }) => sum + times.user + times.sys, 0);

/** A browser is busy with a new tab for a while after it has loaded. */
async function untilAtRest(): Promise<void> {
  for (let waitedMs = 0; waitedMs < MOST_REST_MS; waitedMs += REST_MS) {
    const beforeMs = busyMs();
    await sleep(REST_MS);
    if (busyMs() - beforeMs < REST_MS / 3) return;
  }
}

/**
 * A dashboard in a new tab with an empty cache, which has shown no page yet. It has been open for `OPEN_MS`, or else it
 * `savesData`, and so has fetched no code ahead.
 */
export async function openShell(context: BrowserContext, url: string, savesData = false): Promise<Page> {
  const page = await context.newPage();
  await (await context.newCDPSession(page)).send("Network.clearBrowserCache");
  if (savesData) await saveData(page);
  await addProbe(page, false);
  await page.goto(`${url}/nowhere`);
  await page.getByText("There is no page").waitFor();
  if (savesData) await untilAtRest();
  else await sleep(Math.max(0, OPEN_MS - (await page.evaluate(() => performance.now()))));
  return page;
}

/**
 * From a move within the open dashboard to the page's data. Each page gets a dashboard of its own, so that a first
 * visit gains nothing from the pages before it. With `savesData` it also has to fetch all of the page's code.
 */
export async function timePages(
  url: string,
  timed: Record<string, string> = pages,
  savesData = false,
): Promise<Map<string, number>> {
  const browser = await launchBrowser();
  const times = new Map<string, number[]>();
  const note = (name: string, ms: number): unknown => times.set(name, [...(times.get(name) ?? []), ms]);
  try {
    const context = await browser.newContext();
    // The window stays open with this tab.
    await openShell(context, url).then((page) => page.goto("about:blank"));
    for (let round = 0; round < ROUNDS; round++) {
      for (const [address, selector] of Object.entries(timed)) {
        const page = await openShell(context, url, savesData);
        for (const visit of round === 0 && !savesData ? ["first", "later"] : ["first"]) {
          if (visit === "later") {
            await untilAtRest();
            await timeMove(page, "/nowhere", "a[href='/']");
            await untilAtRest();
          }
          const { shownMs, drawnMs } = await timeMove(page, address, selector);
          note(`${visit} visit of ${address}`, shownMs);
          if (drawnMs) note(`${visit} visit of ${address}, until it is drawn in software`, drawnMs);
        }
        await page.close();
      }
    }
    return new Map([...times].map(([name, timesMs]) => [name, median(timesMs)]));
  } finally {
    await browser.close();
  }
}
