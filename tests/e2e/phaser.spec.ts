import { expect } from "@playwright/test";
import { measureScene, serveGame } from "../../bench/twin/likeness.ts";
import { PHASER_MAJORS, PHASER_PAGE, withPhaser } from "../../bench/twin/phaser/site.ts";
import { SCREEN } from "../../bench/twin/phaser/stage.ts";
import { lacks } from "../../scripts/programs.ts";
import { startConsole } from "../support/console.ts";
import { operatorOf } from "../support/operator.ts";
import { test } from "../support/saving-data.ts";

test.skip(lacks("chromium"));
test.use({ viewport: SCREEN });

let playtwin;
test.beforeAll(async () => {
  playtwin = await startConsole();
});
test.afterAll(() => playtwin.close());

for (const major of PHASER_MAJORS) {
  test(`the twin of a Phaser ${major} game looks like it, and has its names, data, bodies and phases`, async ({
    page,
  }) => {
    const site = await serveGame(PHASER_PAGE, playtwin.url, withPhaser(major));
    const { likeness, problems } = await measureScene(page, playtwin, site, "all at once").finally(site.close);
    expect(problems).toEqual([]);
    expect(likeness).toBeGreaterThan(98.5);

    const operator = operatorOf(playtwin.api, { game: "scenes", device: "all-at-once" });
    const { bodies } = (await operator.twin()).physics;
    const [sprite, collider] = ["crate 3", "Body of crate 3"].map((name) => bodies.find(({ label }) => label === name));
    expect(sprite.state).toEqual({ hp: 3 });
    expect(sprite.position.x).toBe(280);
    expect(sprite.position.y).toBeGreaterThan(50);
    expect(collider.position.y).toBeCloseTo(sprite.position.y, 0);
    expect(collider.velocity.y).toBeGreaterThan(100);
    expect(bodies.filter(({ state }) => state?.static === false)).toHaveLength(16);
    const frames = await operator.frames();
    for (const phase of ["update", "physics", "render"]) expect(frames(`Phaser ${phase}`).length).toBeGreaterThan(0);
  });
}
