import type { Page } from "@playwright/test";
import { launchBrowser, openProbed } from "../dashboard/probe.ts";

const SESSION = "/sessions/game/d0/s0";
/** A new browser is busy with itself for about this long. */
const BROWSER_START_MS = 1500;

/** Each page with what shows that its data has come. */
const pages = {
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

/** These have a twin, which is timed too. */
const DRAWN = ["/", SESSION, "/devices/game/d0"];

/** Timed inside the page, up to the first frame that has the selector. Playwright's own wait polls too seldom. */
const timeMove = (page: Page, address: string, selector: string): Promise<{ shownMs: number; drawnMs?: number }> =>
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

/** From a move within the open dashboard to the page's data. The first visit fetches the page's code too. */
export async function timePages(url: string): Promise<Map<string, number>> {
  const browser = await launchBrowser();
  try {
    const page = await openProbed(browser, `${url}/nowhere`, { skipsDrawing: false });
    await page.getByText("There is no page").waitFor();
    await page.waitForTimeout(BROWSER_START_MS);
    const times = new Map<string, number>();
    for (const visit of ["first", "later"]) {
      for (const [address, selector] of Object.entries(pages)) {
        await page.waitForTimeout(400);
        const { shownMs, drawnMs } = await timeMove(page, address, selector);
        times.set(`${visit} visit of ${address}`, shownMs);
        if (drawnMs) times.set(`${visit} visit of ${address}, until it is drawn in software`, drawnMs);
        await page.waitForTimeout(400);
        await timeMove(page, "/nowhere", "a[href='/']");
      }
    }
    return times;
  } finally {
    await browser.close();
  }
}
