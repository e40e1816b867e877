import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { lacks, programs } from "../../scripts/programs.ts";
import { getTwin } from "../../shared/api/devices.ts";
import { CLI, startConsole } from "../support/console.ts";
import { linkIsUp, startMosquitto } from "../support/mosquitto.ts";
import { test } from "../support/saving-data.ts";
import { ServerProcess } from "../support/server-process.ts";

test.skip(lacks("chromium", "mosquitto-clients"));

const KEYS = ["ArrowLeft", "s", "ArrowRight", "w"];
const desk = { game: "2048", device: "desk" };
let playtwin;
/** Set in the run in which the devices use another broker. */
let mosquitto;
let bots;

test.afterEach(async () => {
  await Promise.all([playtwin, mosquitto].map((server) => server?.close()).concat(bots?.stop()));
  playtwin = mosquitto = bots = undefined;
});

const cellsOf = (page) => page.getByRole("grid", { name: "Board" }).getByRole("gridcell");
const boardOf = (page) => cellsOf(page).allTextContents();
const sumOf = (board) => board.reduce((sum, cell) => sum + Number(cell), 0);

async function openGame(context) {
  const game = await context.newPage();
  await game.setViewportSize({ width: 360, height: 520 });
  await game.goto(`${playtwin.url}/play/2048/?device=desk&url=${mosquitto?.wsUrl ?? ""}`);
  await expect(game.locator("#twin")).toContainText("Live twin");
  await game.keyboard.press("Escape");
  return game;
}

/** Presses keys until one changes the board, and returns the new board. */
async function move(game) {
  const before = await boardOf(game);
  KEYS.push(KEYS.shift());
  for (const key of KEYS) {
    await game.keyboard.press(key);
    const after = await boardOf(game);
    if (sumOf(after) !== sumOf(before)) return after;
  }
  throw new Error(`No key moved ${before}`);
}

async function setFourChance(page, chance) {
  await page.getByRole("tab", { name: "Config" }).click();
  await page.getByLabel("fourChance", { exact: true }).fill(`${chance}`);
  await page.getByRole("button", { name: "Send" }).click();
}

async function mainJob(page, context) {
  test.setTimeout(180_000);
  const button = (name) => page.getByRole("button", { name, exact: true });
  const card = (path) => page.getByRole("listitem", { name: path });
  const startedAt = Date.now();
  const boards = [];
  let game;

  await test.step("1. the bots' boards move on the fleet wall", async () => {
    await page.goto(playtwin.url);
    await expect(card("2048/bot-4")).toContainText("Live");
    const { x, y, width } = await card("2048/bot-1").boundingBox();
    const pictures = new Set();
    const miniature = () => page.screenshot({ clip: { x: x + width / 2 - 30, y: y + 40, width: 60, height: 60 } });
    await expect.poll(async () => pictures.add((await miniature()).toString("base64")).size).toBeGreaterThan(3);
  });

  await test.step("2. a game in another tab is mirrored move by move", async () => {
    game = await openGame(context);
    await card("2048/desk").getByRole("link", { name: "desk" }).click();
    boards.push(await boardOf(game));
    for (let i = 0; i < 6; i++) {
      boards.push(await move(game));
      await expect(cellsOf(page)).toHaveText(boards.at(-1));
    }
    await expect(page.getByRole("status", { name: "Score" })).toHaveText(await game.locator("#score").textContent());
    await expect(page.getByRole("figure", { name: "Frame times" }).locator("svg path").first()).toBeAttached();
  });

  await test.step("3. the chance of a 4 is applied", async () => {
    await setFourChance(page, 1);
    await expect(page.getByRole("status", { name: "Config state" })).toContainText("Applied");
    for (let i = 0; i < 4; i++) boards.push(await move(game));
    expect(sumOf(boards.at(-1)) - sumOf(boards.at(-5))).toBe(16);
  });

  await test.step("4. the timeline rewinds while the game goes on, steps, plays and returns to live", async () => {
    await page.getByRole("tab", { name: "Overview" }).click();
    const { x, y, width, height } = await page.getByRole("slider", { name: "Timeline" }).boundingBox();
    await page.mouse.move(x + width * 0.8, y + height / 2);
    await page.mouse.down();
    await page.mouse.move(x - 20, y + height / 2, { steps: 4 });
    await page.mouse.up();
    await expect(page).toHaveURL(/\/sessions\/2048\/desk\/.*t=0/);
    boards.push(await move(game));
    if ((await cellsOf(page).count()) === 0) await button("Next move").click();
    for (const board of boards.slice(0, 3)) {
      await expect(cellsOf(page)).toHaveText(board);
      await button("Next move").click();
    }
    await button("Previous move").click();
    await expect(cellsOf(page)).toHaveText(boards[2]);
    await page.getByLabel("Speed").selectOption("0.25x");
    await page.getByLabel("Speed").selectOption("16x");
    await button("Play").click();
    await expect(cellsOf(page)).toHaveText(boards.at(-1));
    await button("Previous move").click();
    await button("Go live").click();
    boards.push(await move(game));
    await expect(cellsOf(page)).toHaveText(boards.at(-1));
  });

  const { session } = await playtwin.api(getTwin, { params: desk });

  if (mosquitto) {
    await test.step("Mosquitto is killed and started again, and the moves made meanwhile arrive", async () => {
      // Once it has saved, it keeps the console's session, and queues for it whichever client is back first.
      const saved = () => statSync(join(mosquitto.dir, "mosquitto.db"), { throwIfNoEntry: false })?.mtimeMs ?? 0;
      await expect.poll(saved).toBeGreaterThan(startedAt);
      await mosquitto.stop("SIGKILL");
      await expect(page.getByText("The upstream broker is not connected")).toBeVisible();
      for (let i = 0; i < 2; i++) boards.push(await move(game));
      await mosquitto.start();
      await expect(cellsOf(page)).toHaveText(boards.at(-1));
    });
  }

  await test.step("the dashboard says that the console is gone, and the game plays on", async () => {
    await playtwin.stop("SIGKILL");
    await expect(page.getByText("Not connected to the console")).toBeVisible();
    boards.push(await move(game));
    await playtwin.start();
    await expect(page.getByText("Not connected to the console")).toBeHidden();
    await expect(cellsOf(page)).toHaveText(boards.at(-1));
  });

  await test.step("3. a closed game gets its config when it opens, and goes on where it was", async () => {
    await game.close();
    await setFourChance(page, 0);
    await expect
      .poll(async () => (await playtwin.api(getTwin, { params: desk })).desired.values)
      .toEqual({ fourChance: 0 });
    game = await openGame(context);
    await expect(cellsOf(game)).toHaveText(boards.at(-1));
    await expect.poll(async () => (await playtwin.api(getTwin, { params: desk })).reported?.values.fourChance).toBe(0);
    await game.close();
  });

  await test.step("4. the session from before the restart replays the same", async () => {
    await page.goto(`${playtwin.url}/sessions/2048/desk/${session}?t=999999999`);
    for (const board of boards.toReversed().slice(0, 8)) {
      await expect(cellsOf(page)).toHaveText(board);
      await button("Previous move").click();
    }
  });

  await test.step("5. any board typed into mosquitto_pub is mirrored", async () => {
    const publish = (board) => {
      const args = [
        "-p",
        `${mosquitto?.port ?? playtwin.mqttPort}`,
        "-t",
        "playtwin/v1/up/my-game/desk/board",
        "-m",
        JSON.stringify(board),
      ];
      execFileSync(programs["mosquitto-clients"](), args);
    };
    await page.goto(playtwin.url);
    publish({ cols: 2, cells: [2, 0, 0, 4] });
    await card("my-game/desk").getByRole("link", { name: "desk" }).click();
    await expect(cellsOf(page)).toHaveText(["2", "", "", "4"]);
    publish({ cols: 1, cells: ["<b>왕</b>"] });
    await expect(cellsOf(page)).toHaveText(["<b>왕</b>"]);
    const cells = Array.from({ length: 64 * 64 }, (_, i) => `${i + 1}`);
    publish({ cols: 64, cells });
    await expect.poll(() => page.locator("[role=gridcell]").allTextContents()).toEqual(cells);
  });
}

test("a user watches bots, plays, tunes, rewinds, restarts the console and mirrors a typed board", async ({
  page,
  context,
}) => {
  playtwin = await startConsole({ command: "demo" });
  await mainJob(page, context);
});

test("the same works with every device on Mosquitto, which is killed in the middle of the game", async ({
  page,
  context,
}) => {
  test.skip(lacks("mosquitto"));
  mosquitto = await startMosquitto();
  playtwin = await startConsole({ args: ["--upstream", mosquitto.url] });
  await linkIsUp(playtwin);
  bots = new ServerProcess([process.execPath, CLI, "bots", "--count", "4", "--url", mosquitto.url]);
  await bots.start(/bots play/);
  await mainJob(page, context);
});
