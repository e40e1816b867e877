import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect } from "@playwright/test";
import { createServer } from "vite";
import { getTwin } from "../../shared/api/devices.ts";
import { getSession } from "../../shared/api/sessions.ts";
import { scratchDir, startConsole } from "../support/console.ts";
import { test } from "../support/saving-data.ts";

const withBody = { physics: { bodies: expect.arrayContaining([expect.objectContaining({ label: "Hero" })]) } };

/** The least game of each engine, with SNIPPET where the page says to put it, and what its twin must then show. */
const games = {
  "Three.js": {
    code: `const THREE = await import(new URL("/three.module.js", location).href);
      const scene = new THREE.Scene();
      SNIPPET
      scene.add(Object.assign(new THREE.Mesh(new THREE.BoxGeometry()), { name: "Hero" }));
      new THREE.WebGLRenderer().render(scene, new THREE.PerspectiveCamera());`,
    shows: withBody,
  },
  Phaser: {
    script: "phaser/dist/phaser.min.js",
    code: `const scene = { create() { this.add.rectangle(8, 8, 8, 8, 0xff0000).setName("Hero"); } };
      const game = new Phaser.Game({ type: Phaser.CANVAS, width: 32, height: 32, audio: { noAudio: true }, scene });
      SNIPPET`,
    shows: withBody,
  },
  PixiJS: {
    script: "pixi.js/dist/pixi.min.js",
    code: `const app = new PIXI.Application();
      SNIPPET
      await app.init({ width: 32, height: 32, autoStart: false });
      app.stage.addChild(new PIXI.Sprite({ texture: PIXI.Texture.WHITE, label: "Hero" }));
      app.render();`,
    shows: withBody,
  },
  Matter: {
    script: "matter-js/build/matter.min.js",
    code: `const engine = Matter.Engine.create();
      SNIPPET
      Matter.Composite.add(engine.world, Matter.Bodies.circle(8, 8, 4, { label: "Hero" }));
      Matter.Engine.update(engine);`,
    shows: withBody,
  },
  "Any canvas": {
    code: `document.body.appendChild(document.createElement("canvas")).getContext("2d").fillRect(0, 0, 9, 9);
      SNIPPET`,
    shows: { kinds: expect.arrayContaining(["screen"]) },
  },
  Vite: { code: "SNIPPET", shows: { board: { cells: [2, 0, 0, 4] } } },
};

test("each engine's snippet on the Connect page, pasted into a game, shows that game", async ({ page, browser }) => {
  const playtwin = await startConsole({ args: ["--auth"], token: "the-operators-own-token" });
  const root = scratchDir();
  mkdirSync(join(root, "node_modules"));
  symlinkSync(resolve("."), join(root, "node_modules/playtwin"));
  const copy = (name: string) => page.getByRole("figure", { name }).textContent();
  const gamePage = await browser.newPage({ viewport: { width: 320, height: 200 } });
  let vite;
  try {
    await page.goto(`${playtwin.url}/?token=the-operators-own-token`);
    await page.goto(`${playtwin.url}/connect`);
    await page.getByRole("button", { name: "Create its token" }).click();
    await page.getByRole("tab", { name: "Vite" }).click();
    await expect(page.getByRole("figure", { name: "Vite config" })).toContainText("pt_");
    writeFileSync(join(root, "vite.config.js"), await copy("Vite config"));
    vite = await createServer({ root, logLevel: "silent", server: { host: "127.0.0.1", port: 0, watch: null } });
    await vite.listen();
    const [origin] = vite.resolvedUrls.local;
    await gamePage.route(/\/(three\.\w+|\w+\.min)\.js/, (route) => {
      const { pathname } = new URL(route.request().url());
      const file = pathname.startsWith("/three.") ? `/three/build${pathname}` : pathname;
      return route.fulfill({ contentType: "text/javascript", body: readFileSync(`node_modules${file}`) });
    });

    for (const [i, [name, { script, code, shows }]] of Object.entries(games).entries()) {
      await page.getByRole("tab", { name }).click();
      const game = `${code.replace("SNIPPET", await copy(`${name} snippet`))}\nwindow.twin = twin;`;
      writeFileSync(join(root, `${i}.js`), game);
      const library = script ? `<script src="/${script}"></script>` : "";
      writeFileSync(join(root, `${i}.html`), `<body>${library}<script type="module" src="/${i}.js"></script>`);
      await gamePage.goto(`${origin}${i}.html`);
      await gamePage.waitForFunction("window.twin");
      const session = await gamePage.evaluate("twin.session");
      const params = { game: "my-game", device: "desk", session };
      const twin = () =>
        Promise.all([playtwin.api(getTwin, { params }), playtwin.api(getSession, { params })]).then(
          ([latest, { kinds }]) => ({ ...latest, kinds }),
          () => ({}),
        );
      await expect.poll(twin, { message: name, timeout: 30_000 }).toMatchObject({ session, ...shows });
      await gamePage.evaluate("twin.close()");
    }
  } finally {
    await gamePage.close();
    await vite?.close();
    await playtwin.close();
  }
});
