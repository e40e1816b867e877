import { readdirSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import AxeBuilder from "@axe-core/playwright";
import { expect } from "@playwright/test";
import { build, preview } from "vite";
import real from "../../broker/errors/fixtures/stacks.json" with { type: "json" };
import { putAlert } from "../../shared/api/alerts.ts";
import { runQuery } from "../../shared/api/query.ts";
import { startConsole } from "../support/console.ts";
import { SOURCES, writeProject } from "../support/minified-game.ts";
import { PlainDevice } from "../support/plain-device.ts";
import { test } from "../support/saving-data.ts";
import { startWebhook } from "../support/webhook.ts";

let server;
test.beforeAll(async () => {
  server = await startConsole();
});
test.afterAll(() => server.close());

test("an error group shows its stack, is resolved, and opens the twin just before an occurrence", async ({ page }) => {
  const device = await new PlainDevice({ game: "kart", device: "desk", build: "1.4" }).connect(server.mqttUrl);
  const fail = (t, data) => device.send("event", { t, name: "uncaught-error", level: "error", data });
  await device.send("board", { t: 1000, cols: 1, cells: [2] });
  await fail(5000, real.firefox.hit);
  await fail(9000, real.chromium.hit);
  await fail(9500, { message: "<b>No door</b>" });
  await device.leave();
  await page.goto(`${server.url}/errors?game=kart`);
  const groups = page.getByRole("list", { name: "Error groups" }).getByRole("link");
  await expect(groups).toHaveText([/^TypeError: Cannot read.*Build 1.4.*2×$/, /^<b>No door<\/b>/], {
    timeout: 30_000,
  });

  await page.getByRole("searchbox").fill("GAME.JS hp");
  await expect(groups).toHaveText([/^TypeError/]);
  await page.getByRole("searchbox").fill("");
  await expect(groups).toHaveCount(2);

  await groups.first().press("Enter");
  await expect(page.getByRole("list", { name: "Stack" })).toContainText(/^Player.hit .*game.js:2:41/);
  expect((await new AxeBuilder({ page }).include("main").analyze()).violations).toEqual([]);
  await page.getByRole("button", { name: "Resolve" }).press("Enter");
  await expect(groups).toHaveCount(1);
  await expect(page.getByRole("button", { name: "Reopen" })).toBeFocused();

  await page.getByRole("list", { name: "Occurrences" }).getByRole("link").first().click();
  await expect(page).toHaveURL(/\/sessions\/kart\/desk\/s1\?t=6000/);
});

/** It has a clock of its own, so that its moves are seconds apart without a wait. */
const GAME = `import { connect } from "playtwin/sdk";
import "./src/main.ts";
let clock = 0;
const own = Object.fromEntries(new URLSearchParams(location.search));
const twin = connect({ ...own, device: "desk", storage: false, now: () => clock });
globalThis.twin = twin;
addEventListener("error", (event) => event.error && console.error("The game's own handler:", event.error));
globalThis.lose = () => {
  for (const [at, cell] of [[1000, "start"], [6000, "before"], [9000, "after"]]) {
    clock = at;
    twin.board({ cols: 1, cells: [cell] });
  }
  clock = 10000;
  setTimeout(() => play("strike"));
};`;

test.describe("a game that Vite has minified", () => {
  let site;
  let root;
  const addressOf = (game) => `${site.resolvedUrls.local[0]}?game=${game}&url=${server.wsUrl}`;

  test.beforeAll(async () => {
    const options = JSON.stringify({ server: server.url, build: "2.0", sourceMaps: { game: "duel" } });
    root = writeProject({
      ...SOURCES,
      "game.js": GAME,
      "index.html": '<script type="module" src="/game.js"></script>',
      "vite.config.mjs": `import playtwin from "playtwin/vite"; export default { plugins: [playtwin(${options})] };`,
    });
    symlinkSync(resolve("."), join(root, "node_modules/playtwin"));
    const config = { root, logLevel: "silent", appType: "mpa", preview: { host: "127.0.0.1", port: 0 } };
    await build(config);
    site = await preview(config);
  });
  test.afterAll(() => site.close());

  test("an alert leads to its error group, to the readable stack, and to the twin at that moment", async ({ page }) => {
    expect(readdirSync(join(root, "dist"), { recursive: true }).filter((file) => file.endsWith(".map"))).toEqual([]);
    const hook = await startWebhook();
    const body = { when: "errorGroup", game: "duel", webhook: `${hook.url}/hook` };
    await server.api(putAlert, { params: { name: "new-errors" }, body });
    await page.goto(addressOf("duel"));
    await Promise.all([page.waitForEvent("pageerror"), page.evaluate("lose()")]);
    await page.evaluate("twin.close()");

    await page.goto(`${server.url}/alerts`);
    const alert = page.getByRole("link", { name: /^"TypeError: Cannot read.*'hp'/ });
    await alert.click({ timeout: 30_000 });
    const group = page.getByRole("region", { name: "Error group" });
    await expect(group).toBeFocused();
    const frames = group.getByRole("list", { name: "Stack" }).getByRole("listitem");
    await expect(frames.first()).toContainText(/^strike src\/combat.ts:5:/);
    await expect(frames.first().locator("[aria-current]")).toHaveText(/^5 *return enemy.hp - 1;$/);
    await expect(frames.filter({ hasText: "step node_modules/engine" }).first()).not.toHaveAttribute("data-own");
    expect((await new AxeBuilder({ page }).include("main").analyze()).violations).toEqual([]);
    await expect.poll(() => hook.taken("/hook")[0]?.details.map(({ url }) => url)).toEqual([page.url()]);
    hook.close();

    await group.getByRole("link", { name: "Watch the latest" }).click();
    await expect(page).toHaveURL(/\/sessions\/duel\/desk\/.*t=7000/);
    await expect(page.getByRole("gridcell")).toHaveText(["before"]);
  });

  test("its console, failed resources and lost contexts are sent once each, without their queries", async ({
    page,
  }) => {
    await page.goto(addressOf("noisy"));
    await page.evaluate(async () => {
      const next = (target, event) => new Promise((heard) => target.addEventListener(event, heard));
      console.warn("Slow answer from", `${location.origin}/scores?key=secret`);
      const image = document.body.appendChild(Object.assign(new Image(), { src: "/hero.png?key=secret" }));
      await next(image, "error");
      const timed = new Promise((heard) => new PerformanceObserver(heard).observe({ type: "resource" }));
      await (await fetch("/level.json?key=secret")).text();
      await timed;
      const canvas = document.body.appendChild(document.createElement("canvas"));
      canvas.getContext("webgl").getExtension("WEBGL_lose_context").loseContext();
      await next(canvas, "webglcontextlost");
    });
    await Promise.all([page.waitForEvent("pageerror"), page.evaluate("lose()")]);
    expect(await page.evaluate("twin.close().then(() => String(console.error))")).toContain("[native code]");
    const sql =
      "SELECT name, level, data->>'message', data LIKE '%secret%' FROM events WHERE game = 'noisy' ORDER BY 1, 3";
    expect((await server.api(runQuery, { body: { sql } })).rows).toEqual([
      ["console-warn", "warn", expect.stringMatching(/^Slow answer from http.*\/scores$/), false],
      ["resource-failed", "error", "Failed to load /hero.png", false],
      ["resource-failed", "error", "Failed to load /level.json", false],
      ["uncaught-error", "error", expect.stringContaining("'hp'"), false],
      ["webgl-context-lost", "error", "The WebGL context was lost", false],
    ]);
  });
});
