import { readFileSync } from "node:fs";
import { expect, type Page, test } from "@playwright/test";
import { chooseShot } from "../../game-client/slingshot/rules/search.ts";
import { loadPhysics } from "../../game-client/slingshot/rules/world.ts";
import { getProfile } from "../../shared/api/profiles.ts";
import { getWindow } from "../../shared/api/sessions.ts";
import { freePort, startConsole, type TestConsole } from "../support/console.ts";
import { operatorOf } from "../support/operator.ts";
import { awaitPlayer, dragBy, fingerOf, type Hand, mouseOf, playToTheEnd, savedRun } from "../support/players.ts";

// Small, and with few device pixels, because Chromium draws these in software.
const deviceScaleFactor = 0.25;
const WIDE = { viewport: { width: 720, height: 420 }, deviceScaleFactor };
const PHONE = { viewport: { width: 360, height: 640 }, deviceScaleFactor, hasTouch: true, isMobile: true };
const LOOP_ZONES = ["Input", "FixedUpdate", "Physics", "Update", "AI", "LateUpdate", "Render"];

let server: TestConsole;
let faults: string[];

test.beforeAll(async () => {
  [server] = await Promise.all([startConsole(), loadPhysics()]);
});
test.afterAll(() => server.close());
test.beforeEach(({ page }) => {
  faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => /Content.Security|playtwin/i.test(message.text()) && faults.push(message.text()));
});

async function open(page: Page, game: string, device: string, config?: Record<string, unknown>) {
  const operator = operatorOf(server.api, { game, device });
  const { session } = operator;
  await page.goto(`${server.url}/play/${game}/?device=${device}`);
  await expect(page.getByText(`Live twin · ${device}`)).toBeVisible();
  if (config) await operator.config(config);
  return {
    ...operator,
    /** Waits until a text has arrived in the session's boards or events. */
    async verify(lastWords: string) {
      const sent = async () =>
        (await server.api(getWindow, { params: await session(), query: { kinds: ["board", "event"] } })).text();
      await expect.poll(sent).toContain(lastWords);
      return server.cli("verify", game, device, (await session()).session);
    },
    async expectLoopZones(...more: string[]) {
      const zones = async () =>
        (await server.api(getProfile, { params: await session() })).zones.map(({ name }) => name);
      await expect.poll(zones).toEqual(expect.arrayContaining([...LOOP_ZONES, ...more]));
    },
  };
}

/** Plays a cheat who changes what the page sends, by replacing text in its JSON. */
const tamper = (page: Page, pattern: RegExp, replacement: string) =>
  page.addInitScript(
    ([source = "", text = ""]) => {
      const stringify = JSON.stringify;
      JSON.stringify = (...args: [unknown]) => stringify(...args)?.replace(new RegExp(source), text);
    },
    [pattern.source, replacement],
  );

const lesson = (page: Page, title: string) => page.getByText(title, { exact: true });
const cellsOf = (page: Page) => page.getByRole("grid", { name: "Board" }).getByRole("gridcell").allTextContents();

/** Swipes round and round until a pop-up stands. */
async function swipeUntil(page: Page, hand: Hand, title: string): Promise<void> {
  const swipes = [
    [-60, 0],
    [0, 60],
    [60, 0],
    [0, -60],
  ] as const;
  for (let i = 0; !(await page.getByRole("dialog", { name: title }).isVisible()); i++) {
    const [right, down] = swipes[i % 4];
    await dragBy(page, hand, right, down);
  }
}

test.describe("on a wide screen, with mouse and keys", () => {
  test.use(WIDE);

  test("2048 teaches its control, survives a reload, plays to the end, and its session is honest", async ({ page }) => {
    const game = await open(page, "2048", "desk", { size: 2, theme: "light", fourChance: 0 });
    await expect(page.locator("html")).toHaveAttribute("data-theme", "light");
    await expect(lesson(page, "Slide the tiles")).toBeVisible();
    await expect(page.locator(".driver-active-element")).toHaveId("stage");
    await game.command("setBoard", { cells: [0, 8, 0, 8] });
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("a");
    await expect(lesson(page, "Slide the tiles")).toBeHidden();
    const cells = await cellsOf(page);
    expect(cells[2] === "16" || cells[3] === "16").toBe(true);
    expect((await game.verify('"move":"down"')).stdout).toContain("Honest");

    await page.reload();
    await expect.poll(() => cellsOf(page)).toEqual(cells);
    await expect(lesson(page, "Slide the tiles")).toBeHidden();
    await swipeUntil(page, mouseOf(page), "No move left");
    expect((await game.verify('"state":"lost"')).stdout).toContain("Honest");
    await game.expectLoopZones();
    const score = await page.locator("#score").innerText();
    await page.getByRole("button", { name: "New game" }).click();
    await page.reload();
    await expect(page.locator("#score, #best")).toHaveText(["0", score]);
    expect(faults).toEqual([]);
  });

  test("2048 plays with no broker, and keeps a token for the broker that it came with", async ({ page }) => {
    const url = `ws://127.0.0.1:${await freePort()}/mqtt`;
    await page.goto(`${server.url}/play/2048/?token=secret&url=${url}`);
    await expect(page.getByText(/^Offline · web-/)).toBeVisible();
    expect(page.url()).not.toContain("secret");
    const kept = await page.evaluate(() =>
      Object.keys(localStorage).filter((key) => localStorage[key].includes("secret")),
    );
    expect(kept).toEqual([`playtwin-play/token/${url}`]);
    await page.keyboard.press("Escape");
    await expect(lesson(page, "Slide the tiles")).toBeHidden();
    const before = await cellsOf(page);
    for (const key of "wasd") await page.keyboard.press(key);
    expect(await cellsOf(page)).not.toEqual(before);
  });

  test("the slingshot teaches, cancels a weak pull, plays to the end, and replays in Node", async ({ page }) => {
    const config = { floors: 2, timeScale: 20, shootPower: 40 };
    const game = await open(page, "slingshot", "desk", config);
    await game.command("restart", { seed: 1 });
    await expect(lesson(page, "Choose a path")).toBeVisible();
    await page.locator(".next button").first().click();
    await expect(lesson(page, "Pull back and let go")).toBeVisible();
    // The aim is taken even from a press on the lesson's card, which then gets out of the way.
    const { x = 0, y = 0 } = (await lesson(page, "Pull back and let go").boundingBox()) ?? {};
    const expectCancelled = async (pullPx: number) => {
      await page.mouse.move(x + 10 + pullPx, y + 10);
      await page.mouse.down();
      await page.mouse.move(x + 10, y + 10);
      await expect(lesson(page, "Pull back and let go")).toBeHidden();
      await page.mouse.up();
      await expect(lesson(page, "Pull back and let go")).toBeVisible();
    };
    await expectCancelled(30);
    await game.config({ ...config, deadZone: 0.6 });
    await expectCancelled(60);
    const unshot = await savedRun(page);
    expect(unshot.turn).toBe(0);
    await page.keyboard.press("ArrowLeft");
    await page.keyboard.press("Space");
    await awaitPlayer(page, unshot.version);

    const end = await playToTheEnd(page, mouseOf(page), chooseShot);
    await expect(page.getByRole("dialog", { name: /has fallen|Defeat/ })).toBeVisible();
    expect((await game.verify(`"phase":"${end.phase}"`)).stdout).toContain("Honest");
    await game.expectLoopZones("Search shots");
    expect(faults).toEqual([]);
  });

  test("the editor's arena is undone by strokes, saved, opened, and pushed as config", async ({ page }) => {
    const game = await open(page, "slingshot", "editor");
    await page.keyboard.press("Escape");
    await page.getByRole("button", { name: "Editor" }).click();
    const { x = 0, y = 0, width = 0, height = 0 } = (await page.locator("#stage").boundingBox()) ?? {};
    const cell = (col: number, row: number) => {
      const pxPerMetre = height / 10.8;
      return { x: x + width / 2 + (col - 7.5) * pxPerMetre, y: y + height / 2 - (row - 4.5) * pxPerMetre };
    };
    await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
    await mouseOf(page)(cell(7, 3), cell(6, 3));
    await mouseOf(page)(cell(10, 0), cell(10, 9));
    await expect(page.getByRole("status")).toContainText("Leave a gap");
    await page.keyboard.press("Control+z");
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.getByRole("button", { name: "Save" }).click(),
    ]);
    const file = readFileSync(await download.path(), "utf8");
    expect(file).toBe('[\n  {"col":6,"row":3},\n  {"col":7,"row":3}\n]\n');

    const load = (text: string) =>
      page.locator("#file").setInputFiles({ name: "a.json", mimeType: "application/json", buffer: Buffer.from(text) });
    await load('[{"col":99,"row":0}]');
    await expect(page.getByRole("dialog")).toContainText("[0].col");
    await load('\uFEFF[{"row":9,"col":3}]\r\n');
    await page.getByRole("button", { name: "Play" }).click();
    const blockPlaces = async () => (await game.twin()).scene?.fixtures?.slice(4).map(({ position }) => position);
    await expect.poll(blockPlaces).toEqual([{ x: -4.5, y: 4.5 }]);
    await server.cli("config", "set", "slingshot", "--device", "editor", `arena=${file}`);
    await expect.poll(blockPlaces).toEqual([{ x: -1, y: -1.5 }]);
    expect(faults).toEqual([]);
  });
});

test.describe("on a phone, with touch and reduced motion", () => {
  test.use({ ...PHONE, reducedMotion: "reduce" });

  test("2048 is won, goes on to the end, and a move altered in the page is caught", async ({ page }) => {
    await tamper(page, /("turn":2,"cols":2,"cells":\[)\d+/, "$164");
    const game = await open(page, "2048", "phone", { size: 2, winningTile: 16 });
    await game.command("setBoard", { cells: [8, 8, 0, 0] });
    const finger = await fingerOf(page);
    await dragBy(page, finger, -60, 0);
    await page.getByRole("button", { name: "Keep going" }).tap();
    await swipeUntil(page, finger, "No move left");
    const { code, stdout } = await game.verify('"state":"lost"');
    expect(stdout).toMatch(/^Diverged: board seq 4 .*Expected +Actual\n.* 64 /s);
    expect(code).toBe(1);
    await page.setViewportSize({ width: 1280, height: 720 });
    await page.goto(/See (\S+)/.exec(stdout)?.[1] ?? "");
    await expect(page.getByRole("button", { name: "Referee: board 4 breaks the rules" })).toBeVisible();
  });

  test("the slingshot resumes a fight, plays to the end, and a turn altered in the page is caught", async ({
    page,
  }) => {
    await tamper(page, /("turn":2,"hash":")./, "$1x");
    const game = await open(page, "slingshot", "phone", {
      floors: 1,
      timeScale: 20,
      shootPower: 40,
      difficulty: "hard",
    });
    await game.command("restart", { seed: 1 });
    await page.locator(".next button").tap();
    const finger = await fingerOf(page);
    const start = await awaitPlayer(page);
    await expect(lesson(page, "Pull back and let go")).toBeVisible();
    // On the dimmed arena, far from the unit that the lesson lights.
    await finger({ x: 300, y: 110 }, { x: 337, y: 235 });
    const afterOneShot = await awaitPlayer(page, start.version);
    await expect(lesson(page, "Pull back and let go")).toBeHidden();
    expect((await game.verify('"name":"turn"')).stdout).toContain("Honest");
    await page.reload();
    await expect(page.getByRole("status")).toContainText("Your turn");
    expect(await savedRun(page)).toEqual(afterOneShot);

    const end = await playToTheEnd(page, finger, chooseShot);
    expect((await game.verify(`"phase":"${end.phase}"`)).stdout).toMatch(/^Diverged: .* SHA-256 of turn 2 /);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  });
});
