// Follows docs/tutorial.md. Its files, commands and clicks are read from the page, so the two cannot drift apart.
import { execSync } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect } from "@playwright/test";
import { lacks } from "../../scripts/programs.ts";
import { createApi } from "../../shared/api/client.ts";
import { getTwin } from "../../shared/api/devices.ts";
import { listSessions } from "../../shared/api/sessions.ts";
import { getValueHistory } from "../../shared/api/values.ts";
import { freePort, scratchDir } from "../support/console.ts";
import { edit } from "../support/page-edits.ts";
import { test } from "../support/saving-data.ts";
import { ServerProcess } from "../support/server-process.ts";

test.skip(lacks("chromium"));
// Both pages draw without a pause, in software.
test.use({ viewport: { width: 1000, height: 600 } });

/** A block of code, or a numbered step. */
const INSTRUCTION = /^```(?<language>\w+)\n(?<code>.*?)^```|^\d\. (?<step>[^\n]*)/gms;
const PLAYTWIN_URL = "git+https://example.com/playtwin.git";

let vite;
test.afterEach(() => vite?.stop("SIGTERM"));

/** Links this repository's own packages in place of a download. tests/project/package.test.ts installs Playtwin for real. */
function install(dir, names) {
  mkdirSync(join(dir, "node_modules/.bin"), { recursive: true });
  for (const name of [...names, ".bin/vite"]) {
    const [from, to] = name === PLAYTWIN_URL ? [".", "playtwin"] : [`node_modules/${name}`, name];
    symlinkSync(resolve(from), join(dir, "node_modules", to));
  }
}

/** What each phrase of a step means. A step's bold words must all stand in one of these. */
function phrasesFor(dashboard, game, addresses) {
  const control = (name, within = dashboard) =>
    ["link", "button", "treeitem", "option"]
      .map((role) => within.getByRole(role, { name: new RegExp(`(^| )${name}( |$)`) }))
      .reduce((any, one) => any.or(one));
  const shown = (text) => dashboard.getByText(text).or(dashboard.getByRole("figure", { name: text }));
  return [
    [/open the (game|dashboard) at <(.*?)>/, (which, url) => ({ game, dashboard })[which].goto(addresses[url])],
    [/click the \*\*([^*]+)\*\* tab/, (name) => dashboard.getByRole("tab", { name }).click()],
    [
      /click \*\*([^*]+)\*\* under \*\*([^*]+)\*\*/,
      (name, list) => control(name, dashboard.getByRole("list", { name: list })).click(),
    ],
    [/click \*\*([^*]+)\*\*/, (name) => control(name).click()],
    [/type `([^`]+)` into \*\*([^*]+)\*\*/, (text, name) => dashboard.getByLabel(name, { exact: true }).fill(text)],
    [/(?:says|shows) \*\*([^*]+)\*\*/, (text) => expect(shown(text).filter({ visible: true }).first()).toBeVisible()],
  ];
}

async function doStep(step, phrases) {
  const anyPhrase = new RegExp(phrases.map(([pattern]) => pattern.source).join("|"), "gi");
  expect(step.replace(anyPhrase, "")).not.toContain("**");
  for (const said of step.match(anyPhrase)) {
    const [pattern, act] = phrases.find(([one]) => new RegExp(one, "i").test(said));
    await act(...new RegExp(pattern, "i").exec(said).slice(1));
  }
}

test("the tutorial leads from an empty folder to the cause of a bug, and its fix works", async ({ page, context }) => {
  const dir = scratchDir();
  const [gamePort, port] = await Promise.all([freePort(), freePort()]);
  const server = `http://127.0.0.1:${port}`;
  const addresses = { "http://localhost:5173/": `http://127.0.0.1:${gamePort}/`, "http://127.0.0.1:4800/": server };
  const env = { ...process.env, HOME: scratchDir(), PLAYTWIN_SERVER: server, npm_config_update_notifier: "false" };
  const game = await context.newPage();
  await game.setViewportSize({ width: 160, height: 100 });
  const phrases = phrasesFor(page, game, addresses);

  async function run(line) {
    const words = line.split(" ");
    if (line.startsWith("npm install ")) install(dir, words.slice(2));
    else if (line !== "npx vite") execSync(line, { cwd: dir, env });
    else {
      // Not through npx, which would outlive a signal.
      vite = new ServerProcess(["node_modules/.bin/vite", "--host", "127.0.0.1", "--port", `${gamePort}`], {
        cwd: dir,
        env,
      });
      await vite.start(/Playtwin: .*started/);
    }
  }

  const api = createApi({ server, fetch });
  const desk = { game: "bounce", device: "desk" };
  const twin = () => api(getTwin, { params: desk });
  const ball = async () => (await twin()).physics?.bodies.find(({ label }) => label === "Ball");
  const bounces = (count) => expect.poll(async () => (await ball())?.state.bounces).toBeGreaterThan(count);
  const number = async (name) =>
    Number((await page.getByRole("button", { name: new RegExp(`^${name} `) }).innerText()).match(/[\d.]+$/));
  /** The first session, as it was before gravity changed. */
  let first;
  /** What the prose of a section promises. */
  const outcomes = {
    async "Give it a twin"() {
      await bounces(1);
      [first] = await api(listSessions);
    },
    "Break it": () => expect.poll(async () => (await ball()).position.y).toBeLessThan(-1),
    async "Read the cause"() {
      await expect.poll(() => number("metresPerStep")).toBeGreaterThan(0.2);
      const query = { of: "body", body: (await ball()).id, name: "state.metresPerStep", to: first.durationMs };
      const before = await api(getValueHistory, { params: { ...desk, session: first.session }, query });
      expect(Math.max(...before.map(({ value }) => value))).toBeLessThan(0.17);
      expect(before.length).toBeGreaterThan(1);
      await expect(page.getByText("Reading…")).toBeHidden();
      await page.screenshot({ path: test.info().outputPath("tutorial.png") });
    },
    async "Fix it"() {
      await expect(page.getByRole("button", { name: "Reopen" })).toBeVisible();
      await expect.poll(async () => (await twin()).session).not.toBe(first.session);
      await bounces(2);
      await expect.poll(async () => (await twin()).reported?.values).toEqual({ gravity: 30 });
    },
  };

  const sections = readFileSync("docs/tutorial.md", "utf8")
    .split(/^## \d\. /m)
    .slice(1);
  const titleOf = (section) => section.split("\n")[0];
  expect(sections.map(titleOf)).toEqual(expect.arrayContaining(Object.keys(outcomes)));
  for (const section of sections) {
    await test.step(titleOf(section), async () => {
      for (const { groups } of section.matchAll(INSTRUCTION)) {
        const { language, code, step } = groups;
        if (step) await doStep(step, phrases);
        else if (language === "sh") for (const line of code.trim().split("\n")) await run(line);
        else edit(dir, { language, code: code.replace("playtwin()", "playtwin({ mqttPort: 0 })") });
      }
      await outcomes[titleOf(section)]?.();
    });
  }
});
