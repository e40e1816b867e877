import type { Page } from "@playwright/test";

const APP = import.meta.resolve("speedscope/dist/release/index.html");

/** Opens a file in the real speedscope, and resolves to the milliseconds that it took to read it. */
export async function openInSpeedscope(page: Page, file: string): Promise<number> {
  await page.goto(APP);
  const input = page.locator("input[type=file]");
  await input.waitFor({ state: "attached" });
  const startMs = performance.now();
  await input.setInputFiles(file);
  // Its title names the profile once that is loaded.
  await page.waitForFunction(() => document.title.endsWith(" - speedscope"));
  return performance.now() - startMs;
}
