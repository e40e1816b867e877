import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { twinPicture } from "../../bench/twin/likeness.ts";
import { lacks, programs } from "../../scripts/programs.ts";
import { listProblems } from "../../shared/api/problems.ts";
import { scratchDir, startConsole } from "../support/console.ts";
import { playCsharpScene } from "../support/csharp-scenes.ts";
import { operatorOf } from "../support/operator.ts";
import { likenessOf } from "../support/pictures.ts";
import { test } from "../support/saving-data.ts";
import { ServerProcess } from "../support/server-process.ts";

test.skip(lacks("chromium", "dotnet-sdk-10.0"));

let playtwin;
test.beforeAll(async () => {
  playtwin = await startConsole();
});
test.afterAll(() => playtwin.close());

/** The pixels that end a virtual display's file, as a BMP. */
function screenOf(folder, width, height) {
  const head = Buffer.alloc(54);
  const pixels = readFileSync(join(folder, "Xvfb_screen0")).subarray(-4 * width * height);
  head.write("BM");
  // Its size, where its pixels begin, the size of its header, its rows from the top, and one plane of 32 bits.
  const fields = { 2: 54 + pixels.length, 10: 54, 14: 40, 18: width, 22: -height, 26: 1 + (32 << 16) };
  for (const [at, value] of Object.entries(fields)) head.writeInt32LE(value, Number(at));
  return Buffer.concat([head, pixels]);
}

test("a left-handed scene shows its image the right way up, and its depth, faces, light and skin", async ({ page }) => {
  const { params, stderr } = await playCsharpScene(playtwin, "tiles", "no-threads");
  await page.setViewportSize({ width: 400, height: 100 });
  await twinPicture(page, playtwin.url, params, 250);
  const tiles = {
    "image, top left": [0, 0, [0, 0, 255]],
    "image, bottom left": [0, 50, [255, 0, 0]],
    "image, bottom right": [50, 50, [0, 255, 0]],
    "the nearer of two": [125, 25, [0, 0, 255]],
    lit: [225, 25, [20, 255, 20]],
    skinned: [325, 25, [0, 0, 255]],
  };
  for (const [name, [x, y, color]] of Object.entries(tiles)) {
    const part = await page.screenshot({ clip: { x: x + 5, y: y + 5, width: 40, height: 40 } });
    expect.soft(await likenessOf(page, part, color), name).toBe(100);
  }
  expect([stderr, await playtwin.api(listProblems)]).toEqual(["", []]);
});

test("the MonoGame example's twin looks like its window, and it takes config and a command", async ({ page }) => {
  test.skip(lacks("xvfb", "libgl1", "libgl1-mesa-dri"));
  const [folder, width, height] = [scratchDir(), 800, 480];
  const screen = ["-screen", "0", `${width}x${height}x24`, "-fbdir", folder];
  const display = new ServerProcess([programs.xvfb(), "-displayfd", "1", "-nolisten", "tcp", "-nocursor", ...screen]);
  const [number] = await display.start(/^\d+$/m);
  const env = { ...process.env, DISPLAY: `:${number}`, SDL_VIDEODRIVER: "x11", PLAYTWIN_SDK_DIR: folder };
  const example = "examples/monogame/bin/Release/net10.0/bricks.dll";
  const game = new ServerProcess([programs["dotnet-sdk-10.0"](), example, playtwin.wsUrl], { env });
  try {
    await game.start(/Online/);
    const operator = operatorOf(playtwin.api, { game: "bricks", device: "desk" });
    const score = async () => (await operator.twin().catch(() => ({}))).watch?.values.score ?? 0;
    await expect.poll(score, { timeout: 30_000 }).toBeGreaterThan(0);
    await operator.config({ speed: 0 });

    await page.setViewportSize({ width, height });
    await page.goto(`${playtwin.url}/devices/bricks/desk?view=player&bare=1`);
    const likeness = async () => likenessOf(page, await page.screenshot(), screenOf(folder, width, height));
    await expect.poll(likeness, { timeout: 30_000 }).toBeGreaterThan(99.8);
    expect(await likenessOf(page, await page.screenshot(), [18, 22, 40])).toBeLessThan(85);

    await operator.command("restart");
    await expect.poll(score).toBe(0);
    expect((await operator.frames())("drawCalls").at(-1)).toBeGreaterThanOrEqual(3);
    expect(await playtwin.api(listProblems)).toEqual([]);
  } finally {
    await game.stop();
    await display.stop("SIGTERM");
  }
});
