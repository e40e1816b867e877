import { test as base } from "@playwright/test";
import { saveData } from "../../bench/dashboard/probe.ts";

/**
 * Playwright's `test`, in a browser that says that it saves data. The dashboard then fetches no code ahead, which would
 * cost every page load CPU time, and would be cut off by chance where a test stops the console.
 */
export const test = base.extend({
  async context({ context }, use) {
    await saveData(context);
    await use(context);
  },
});
