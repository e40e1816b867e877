import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { type Browser, chromium, type Page } from "@playwright/test";
import { chromiumOptions } from "../../scripts/programs.ts";

/** What the probe has seen in a page. The product itself holds nothing for the benchmarks' sake. */
interface Probe {
  /** While true, draw calls are counted and not made. */
  skipsDrawing: boolean;
  frames: number;
  drawCalls: number;
  /** Of one frame. */
  mostDrawCalls: number;
  /** The frames that drew anything. */
  drawnFrames: number;
  onUpload?(floats: number): void;
}

declare global {
  var probe: Probe;
}

function installProbe(skipsDrawing: boolean): void {
  // Phaser draws with WebGL 1.
  for (const name of ["drawArrays", "drawElements", "clear"] as const) {
    const { prototype } = WebGLRenderingContext;
    const apply = (call: () => void, context: unknown, args: unknown[]): unknown =>
      probe.skipsDrawing || Reflect.apply(call, context, args);
    prototype[name] = new Proxy(prototype[name], { apply }) as never;
  }
  globalThis.probe = { skipsDrawing, frames: 0, drawCalls: 0, mostDrawCalls: 0, drawnFrames: 0 };
  const gl = WebGL2RenderingContext.prototype;
  let drawCalls = 0;
  for (const name of ["drawArrays", "drawElements", "drawArraysInstanced", "drawElementsInstanced"] as const) {
    gl[name] = new Proxy(gl[name], {
      apply(draw, context, args) {
        drawCalls++;
        probe.drawCalls++;
        if (!probe.skipsDrawing) Reflect.apply(draw, context, args);
      },
    }) as never;
  }
  // Each picture begins with a clear. Without one the canvas is not composited again either.
  gl.clear = new Proxy(gl.clear, {
    apply(clear, context, args) {
      probe.mostDrawCalls = Math.max(probe.mostDrawCalls, drawCalls);
      probe.drawnFrames++;
      drawCalls = 0;
      if (!probe.skipsDrawing) Reflect.apply(clear, context, args);
    },
  });
  gl.bufferSubData = new Proxy(gl.bufferSubData, {
    apply(upload, context, args) {
      probe.onUpload?.(args[4]);
      Reflect.apply(upload, context, args);
    },
  });
  requestAnimationFrame(function count() {
    probe.frames++;
    requestAnimationFrame(count);
  });
}

export function launchBrowser(): Promise<Browser> {
  const options = chromiumOptions();
  return chromium.launch({
    ...options,
    args: [...(options.args ?? []), "--enable-blink-features=ForceEagerMeasureMemory"],
  });
}

export async function addProbe(page: Page, skipsDrawing: boolean): Promise<void> {
  // tsx wraps named functions in a call of `__name`, which a page lacks.
  await page.addInitScript("globalThis.__name = (named) => named");
  await page.addInitScript(installProbe, skipsDrawing);
}

/** The dashboard then loads only the code that its page needs. */
export async function saveData(page: Pick<Page, "addInitScript">): Promise<void> {
  await page.addInitScript(`Object.defineProperty(NetworkInformation.prototype, "saveData", { value: true })`);
}

/** Headless Chromium draws in software, on the cores that are being timed, so most figures skip the drawing. */
export async function openProbed(
  browser: Browser,
  url: string,
  { width = 1280, height = 720, skipsDrawing = true, savesData = false } = {},
): Promise<Page> {
  const page = await browser.newPage({ viewport: { width, height } });
  await addProbe(page, skipsDrawing);
  if (savesData) await saveData(page);
  await page.goto(url);
  return page;
}

export interface FrameCost {
  /** All JS of the page's thread, by the sampling profiler: decoding, React, the scene, and collecting garbage. */
  jsMsPerFrame: number;
  jsMsPerDrawnFrame: number;
  fps: number;
  drawCalls: number;
}

export async function measureFrames(page: Page, durationMs: number): Promise<FrameCost> {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Profiler.enable");
  await devtools.send("Profiler.start");
  await page.evaluate(() => void Object.assign(probe, { frames: 0, drawnFrames: 0, mostDrawCalls: 0 }));
  await page.waitForTimeout(durationMs);
  const { frames, drawnFrames, mostDrawCalls } = await page.evaluate(() => probe);
  const { profile } = await devtools.send("Profiler.stop");
  if (drawnFrames < durationMs / 100) throw new Error(`Only ${drawnFrames} frames were drawn: nothing is moving.`);
  const outsideJs = new Set(
    profile.nodes.flatMap(({ id, callFrame }) => (/^\((idle|program)\)$/.test(callFrame.functionName) ? id : [])),
  );
  const jsMs = (profile.samples ?? []).reduce(
    (sum, id, i) => sum + (outsideJs.has(id) ? 0 : (profile.timeDeltas?.[i] ?? 0) / 1000),
    0,
  );
  return {
    jsMsPerFrame: jsMs / frames,
    jsMsPerDrawnFrame: jsMs / drawnFrames,
    fps: (frames * 1000) / durationMs,
    drawCalls: mostDrawCalls,
  };
}

/** Of the page and its workers, after collecting garbage. */
export const memoryMb = (page: Page): Promise<number> =>
  page.evaluate("performance.measureUserAgentSpecificMemory().then(({ bytes }) => bytes / 2 ** 20)");

/** The gzipped size of every file of the dashboard that a page and its worker have loaded. */
export async function loadedKilobytes(page: Page): Promise<number> {
  const loaded = (): string[] => [location.href, ...performance.getEntriesByType("resource").map(({ name }) => name)];
  const addresses = await Promise.all([page.evaluate(loaded), ...page.workers().map((one) => one.evaluate(loaded))]);
  const paths = addresses.flat().map((address) => new URL(address).pathname);
  const files = new Set(["/index.html", ...paths.filter((path) => path.startsWith("/assets/"))]);
  const site = new URL("../../dist/web/dashboard/", import.meta.url);
  return [...files].reduce((sum, file) => sum + gzipSync(readFileSync(new URL(`.${file}`, site))).length / 1000, 0);
}
