// Times every route and every page, on a store of one session and on one of 10,000.
import { startConsole } from "../../tests/support/console.ts";
import { startWebhook } from "../../tests/support/webhook.ts";
import type { Benchmark } from "../benchmark.ts";
import { fill, fillTables } from "./fill.ts";
import { pages, tablePages, timePages } from "./pages.ts";
import { timeRoutes } from "./routes.ts";

const GOAL_MS = 200;
const NAMED_ROUTES = 6;

const benchmark: Benchmark = async (report) => {
  for (const sessions of [1, 10_000]) {
    const playtwin = await startConsole();
    const hook = await startWebhook();
    try {
      await fill(playtwin, sessions);
      await fillTables(playtwin, sessions, hook.url);
      const all = { ...pages, ...tablePages };
      const visits = await timePages(playtwin.url, all);
      for (const [name, ms] of await timePages(playtwin.url, all, true)) visits.set(`${name}, saving data`, ms);
      const routes = [...(await timeRoutes(playtwin))].sort((a, b) => b[1] - a[1]);
      const rest = `the slowest of ${routes.length - NAMED_ROUTES} other routes`;
      const others: [string, number] = [rest, routes[NAMED_ROUTES]?.[1] ?? 0];
      const times = [...visits, ...routes.slice(0, NAMED_ROUTES), others];
      for (const [name, value] of times)
        report({ name: `${sessions} sessions: ${name}`, value, unit: "ms", atMost: GOAL_MS });
    } finally {
      hook.close();
      await playtwin.close();
    }
  }
};

export default benchmark;
