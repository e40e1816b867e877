import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { promisify } from "node:util";
import { expect } from "@playwright/test";
import { measureScene, SCENES_PAGE, serveGame } from "../../bench/twin/likeness.ts";
import { lacks, programs } from "../../scripts/programs.ts";
import { listProblems } from "../../shared/api/problems.ts";
import { glb, nameOf } from "../support/art.ts";
import { startConsole } from "../support/console.ts";
import { operatorOf } from "../support/operator.ts";
import { likenessOf } from "../support/pictures.ts";
import { test } from "../support/saving-data.ts";

test.skip(lacks("chromium", "mosquitto-clients"));

const [RED, GREEN] = [
  [255, 0, 0],
  [0, 255, 0],
];
let playtwin;
let site;

test.beforeAll(async () => {
  playtwin = await startConsole();
  site = await serveGame(SCENES_PAGE, playtwin.url);
});
test.afterAll(async () => {
  site.close();
  await playtwin.close();
});

async function publish(device, kind, payload) {
  const file = test.info().outputPath("payload");
  writeFileSync(file, Buffer.isBuffer(payload) ? payload : JSON.stringify({ session: "s", ...payload }));
  const topic = `playtwin/v1/up/plain/${device}/${kind}`;
  const args = ["-p", `${playtwin.mqttPort}`, "-q", "1", "-t", topic, "-f", file];
  await promisify(execFile)(programs["mosquitto-clients"](), args);
}

const twinOf = (page) => page.getByRole("region", { name: "Twin" });
const picture = (page) => twinOf(page).locator("canvas").first().screenshot();
const shareOf = (page, color) => async () => likenessOf(page, await picture(page), color);

test.describe("a small picture", () => {
  test.use({ viewport: { width: 480, height: 270 } });

  const objects = ["skins", "batches", "sprites"];
  for (const name of [...objects, "textures", "changes", "lights and shadows", "post-processing", "own shaders"]) {
    test(`the twin looks like the game: ${name}`, async ({ page }) => {
      const { likeness, problems } = await measureScene(page, playtwin, site, name);
      expect(problems).toEqual([]);
      expect(likeness).toBeGreaterThan(97);
    });
  }

  test("a WebGPURenderer is mirrored, and its draw calls are counted for each frame", async ({ page }) => {
    const { likeness, problems } = await measureScene(page, playtwin, site, "instances", true);
    expect(problems).toEqual([]);
    expect(likeness).toBeGreaterThan(97);
    const frames = await operatorOf(playtwin.api, { game: "scenes", device: "instances-webgpu" }).frames();
    const calls = frames("drawCalls");
    expect(calls.length).toBeGreaterThan(5);
    expect(calls.at(-1)).toBeGreaterThanOrEqual(4);
    // A count that ran on would differ in every frame. The scene is drawn twice in some.
    expect(new Set(calls).size).toBeLessThan(5);
  });
});

test("mosquitto_pub sends a model, a sprite and state, and a damaged model or a cycle is a box", async ({ page }) => {
  const unlit = { KHR_materials_unlit: {} };
  const model = glb({
    extensionsUsed: Object.keys(unlit),
    materials: [{ doubleSided: true, pbrMetallicRoughness: { baseColorFactor: [1, 0, 0, 1] }, extensions: unlit }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 }, material: 0 }] }],
  });
  await page.setContent('<body style="background: #0f0">');
  const sprite = await page.screenshot({ clip: { x: 0, y: 0, width: 8, height: 8 } });
  const damaged = model.subarray(0, 60);
  const shapes = [
    { name: "sail", type: "model", asset: nameOf(model) },
    { name: "leaf", type: "sprite", asset: nameOf(sprite), size: { x: 1, y: 1 } },
    { name: "wreck", type: "model", asset: nameOf(damaged) },
  ];
  const bodies = [
    { id: 1, shape: "sail", position: { x: -2, y: 0 }, state: { hp: 7 } },
    { id: 2, shape: "leaf", position: { x: 0, y: 0 } },
    { id: 3, shape: "wreck", position: { x: 2, y: 0 } },
    { id: 4, parent: 5, position: { x: 2, y: 2 } },
    { id: 5, parent: 4, position: { x: 0, y: 2 } },
  ];
  await publish("art", "scene", { t: 0, shapes });
  await publish("art", "physics", { t: 0, bodies });
  await page.goto(`${playtwin.url}/devices/plain/art?panel=inspector&body=1`);
  await expect(twinOf(page)).toContainText("3 assets not sent yet");
  expect(await shareOf(page, RED)()).toBe(0);

  for (const asset of [model, sprite, damaged]) await publish("art", "asset", asset);
  await expect.poll(shareOf(page, RED)).toBeGreaterThan(0.2);
  await expect.poll(shareOf(page, GREEN)).toBeGreaterThan(0.2);
  await expect(twinOf(page)).toContainText("5 bodies");
  await expect(page.getByRole("button", { name: /^hp / })).toHaveText("hp 7");
  const problems = JSON.stringify(await playtwin.api(listProblems));
  expect(problems).toMatch(/is refused: it is cut off/);
  expect(problems).toMatch(/cycle/);
  await page.screenshot({ path: test.info().outputPath("plain.png") });
});

test("a level of polylines reads clearly, and a new scene leaves the camera where it was put", async ({ page }) => {
  const points = Array.from({ length: 21 }, (_, i) => ({ x: i * 2, y: (i % 2) * 6 }));
  const level = { shapes: [{ name: "hill", type: "polyline", points, color: "#f00" }], fixtures: [{ shape: "hill" }] };
  await publish("level", "scene", { t: 0, ...level });
  await publish("level", "physics", { t: 0, bodies: [{ id: 1, position: { x: 5, y: 9 } }] });
  await page.goto(`${playtwin.url}/devices/plain/level`);
  await expect.poll(shareOf(page, RED)).toBeGreaterThan(0.5);
  await page.screenshot({ path: test.info().outputPath("level.png") });

  const framed = await picture(page);
  await twinOf(page).hover();
  await page.mouse.wheel(0, -400);
  let zoomed = framed;
  await expect(async () => {
    const last = zoomed;
    zoomed = await picture(page);
    expect(await likenessOf(page, zoomed, framed)).toBeLessThan(99);
    expect(await likenessOf(page, zoomed, last)).toBe(100);
  }).toPass();
  const far = { name: "far", type: "sphere", radius: 1 };
  const fixtures = [...level.fixtures, { shape: "far", position: { x: 500, y: 0 } }];
  await publish("level", "scene", { t: 100, shapes: [...level.shapes, far], fixtures });
  await publish("level", "physics", { t: 100, step: 7, bodies: [{ id: 1, position: { x: 5, y: 9 } }] });
  await expect(twinOf(page)).toContainText("step 7");
  // The grid grows with the level, but the hill stays as large as it was.
  const [before, after] = [await likenessOf(page, zoomed, RED), await shareOf(page, RED)()];
  expect(after).toBeCloseTo(before, 1);
  expect(await likenessOf(page, zoomed, await picture(page))).toBeGreaterThan(98);
});

test("a game that only draws is framed around its drawing, which shows with Y down too", async ({ page }) => {
  const box = { type: "box", position: { x: 900, y: 700 }, size: { x: 40, y: 20 }, color: "#f00" };
  await publish("sketch", "draw", { t: 0, items: [box] });
  await page.goto(`${playtwin.url}/devices/plain/sketch`);
  await expect.poll(shareOf(page, RED)).toBeGreaterThan(0.1);
  await publish("flipped", "scene", { t: 0, yDown: true, shapes: [] });
  await publish("flipped", "draw", { t: 0, items: [box] });
  await page.goto(`${playtwin.url}/devices/plain/flipped`);
  await expect.poll(shareOf(page, RED)).toBeGreaterThan(0.1);
});
