// Times every GET route, the CLI's quick commands and every page, on a store of one session and on one of 10,000.
import { join } from "node:path";
import { chromium } from "@playwright/test";
import mqtt from "mqtt";
import { median } from "simple-statistics";
import { chromiumOptions } from "../scripts/programs.ts";
import { getOpenApi } from "../shared/api/console.ts";
import { upTopic } from "../shared/protocol/topics.ts";
import { scratchDir, startConsole, type TestConsole } from "../tests/support/console.ts";
import type { Benchmark } from "./benchmark.ts";
import { timeMs } from "./store/timing.ts";

const GOAL_MS = 200;
const DEVICES = 1000;
const SESSION = "/sessions/game/d0/s0";
const parameters: Record<string, string> = { game: "game", device: "d0", session: "s0", tag: "hall" };
/** What a route needs beside its path, or the dashboard sends. The whole recording and the backup are not interactive. */
const queries: Record<string, string | undefined> = {
  "/api/messages": `topic=${upTopic({ game: "game", device: "d0" }, "board")}`,
  "/api/compare/{game}": "a=build:0&b=build:1",
};
const BULK = ["/api/export", "/api/store/backup"];

/** Each page with what shows that its data has come. */
const pages = {
  "/": "[role=listitem], li",
  "/sessions": `a[href^="/sessions/game/"]`,
  [SESSION]: "[role=gridcell]",
  "/config/game": "text=gravity",
  "/topics": "[role=treeitem]",
  "/connect": "[role=figure]",
};

async function fill(playtwin: TestConsole, sessions: number): Promise<void> {
  const client = await mqtt.connectAsync(playtwin.mqttUrl);
  for (let i = 0; i < sessions; i += 100) {
    const sent = Array.from({ length: Math.min(100, sessions - i) }, (_, n) => i + n).flatMap((n) => {
      const key = { game: "game", device: `d${n % DEVICES}` };
      const payloads = {
        status: { online: true, build: `${n % 200}`, tags: ["hall"] },
        manifest: { config: { type: "object", properties: { gravity: { type: "number", default: 9.8 } } } },
        board: { cols: 2, cells: [n, 0, 0, 2] },
        profile: { frames: Array.from({ length: 120 }, () => ({ ms: 14 + Math.round(Math.random() * 500) / 100 })) },
      };
      const envelope = { session: `s${Math.floor(n / DEVICES)}`, seq: 0, t: 0 };
      return Object.entries(payloads).map(([kind, payload]) =>
        client.publishAsync(upTopic(key, kind), JSON.stringify({ ...envelope, ...payload }), { qos: 1 }),
      );
    });
    await Promise.all(sent);
  }
  await client.endAsync();
}

async function medianMs(action: () => Promise<unknown>): Promise<number> {
  return median([await timeMs(action), await timeMs(action), await timeMs(action)]);
}

async function timeRoutes({ url, api }: TestConsole): Promise<[string, number][]> {
  const { paths } = (await api(getOpenApi)) as { paths: Record<string, { get?: unknown }> };
  const times: [string, number][] = [];
  for (const [path, { get }] of Object.entries(paths)) {
    if (!get || BULK.includes(path)) continue;
    const address = `${url}${path.replace(/\{(\w+)\}/g, (_, name: string) => parameters[name] ?? "0")}?${queries[path] ?? ""}`;
    const read = async (): Promise<boolean> => {
      const response = await fetch(address);
      await response.arrayBuffer();
      return response.ok;
    };
    // A route that wants the id of some earlier call refuses, and has nothing to time.
    if (await read()) times.push([`GET ${path}`, await medianMs(read)]);
  }
  return times;
}

async function timeCommands(playtwin: TestConsole): Promise<[string, number][]> {
  const clip = `export ${join(scratchDir(), "clip.jsonl")} --session game/d0/s0`;
  const lines = ["--help", "devices", "sessions", "config set game gravity=3", "config get game", "token list", clip];
  const times: [string, number][] = [];
  for (const line of lines) {
    const run = async (): Promise<void> => {
      const { code, stderr } = await playtwin.cli(...line.split(" "));
      if (code !== 0) throw new Error(stderr);
    };
    times.push([`playtwin ${line === clip ? "export --session" : line}`, await medianMs(run)]);
  }
  return times;
}

/** From a move within the open dashboard, whose code is loaded already, to the page's data on the screen. */
async function timePages({ url }: TestConsole): Promise<[string, number][]> {
  const browser = await chromium.launch(chromiumOptions());
  try {
    const page = await browser.newPage();
    await page.goto(`${url}/connect`);
    const times: [string, number][] = [];
    for (const round of ["warm", "timed"]) {
      for (const [path, selector] of Object.entries(pages)) {
        const ms = await timeMs(async () => {
          await page.evaluate((to) => history.pushState(null, "", to), path);
          await page.locator(`main >> ${selector}`).first().waitFor({ state: "attached" });
        });
        if (round === "timed") times.push([`Page ${path}`, ms]);
        await page.evaluate(() => history.pushState(null, "", "/nowhere"));
        await page.waitForTimeout(300);
      }
    }
    return times;
  } finally {
    await browser.close();
  }
}

const benchmark: Benchmark = async (report) => {
  for (const sessions of [1, 10_000]) {
    const playtwin = await startConsole();
    try {
      await fill(playtwin, sessions);
      const routes = (await timeRoutes(playtwin)).sort((a, b) => b[1] - a[1]);
      const others: [string, number] = [`the slowest of ${routes.length - 4} other GET routes`, routes[4]?.[1] ?? 0];
      const times = [...routes.slice(0, 4), others, ...(await timeCommands(playtwin)), ...(await timePages(playtwin))];
      for (const [name, value] of times)
        report({ name: `${sessions} sessions: ${name}`, value, unit: "ms", atMost: GOAL_MS });
    } finally {
      await playtwin.close();
    }
  }
};

export default benchmark;
