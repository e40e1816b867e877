import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer as createHttpServer } from "node:http";
import { join, resolve } from "node:path";
import { expect } from "@playwright/test";
import mqtt from "mqtt";
import { build, createLogger, createServer, preview } from "vite";
import { createToken } from "../../shared/api/access.ts";
import { freePort, scratchDir, startConsole } from "../support/console.ts";
import { test } from "../support/saving-data.ts";

const GAME = `import { connect } from "playtwin/sdk";
const own = Object.fromEntries(new URLSearchParams(location.search));
const twin = connect({ game: "my-game", device: "desk", storage: false, ...own });
twin.board({ cols: 1, cells: [2] });
twin.flush().then(() => (document.title = twin.connection.state));`;

/** Someone's project, with this package installed whole or as the tarball that a console serves. */
function project(options: object, installed: "whole" | "sdk" = "whole", imports = "") {
  const root = scratchDir();
  const packageFolder = join(root, "node_modules/playtwin");
  mkdirSync(installed === "sdk" ? packageFolder : join(root, "node_modules"), { recursive: true });
  if (installed === "whole") symlinkSync(resolve("."), packageFolder);
  else {
    execFileSync("tar", ["xzf", "dist/sdk/playtwin.tgz", "--strip-components=1", "-C", packageFolder]);
    symlinkSync(resolve("node_modules/zod"), join(root, "node_modules/zod"));
  }
  const all = JSON.stringify({ mqttPort: 0, data: scratchDir(), ...options });
  const files = {
    "package.json": '{"version":"1.2.3"}',
    "index.html": '<script type="module" src="/game.js"></script>',
    "game.js": imports + GAME,
    "vite.config.js": `import playtwin from "playtwin/vite"; export default { plugins: [playtwin(${all})] };`,
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(root, name), text);
  const lines: string[] = [];
  const note = (line: string) => void lines.push(line);
  const customLogger = { ...createLogger(), info: note, warn: note };
  const listen = { host: "127.0.0.1", port: 0 };
  return { root, lines, config: { root, customLogger, logLevel: "silent", server: listen, preview: listen } };
}

let closers = [];
test.afterEach(async () => {
  for (const close of closers.reverse()) await close();
  closers = [];
});

async function develop({ config, lines }) {
  const vite = await createServer(config);
  closers.push(() => vite.close());
  await vite.listen();
  await expect.poll(() => lines.join()).toContain("Playtwin:");
  return { vite, url: () => vite.resolvedUrls.local[0] };
}

const answers = (port: number) =>
  fetch(`http://127.0.0.1:${port}/api/health`).then(
    () => true,
    () => false,
  );
const sdkModule = async (url: string) => (await fetch(`${url}@id/__x00__playtwin-sdk`)).text();

test("one line starts a console, connects the game, outlives a restart and ends with Vite", async ({ page }) => {
  const port = await freePort();
  const game = project({ port }, "whole", 'import "./vite.config.js";');
  const { vite, url } = await develop(game);
  const buildOf = async (id: string) =>
    (await (await fetch(`http://127.0.0.1:${port}/api/devices/my-game/${id}`)).json()).manifest.run.build;
  expect((await page.goto(url())).headers()["document-policy"]).toBe("js-profiling");
  await expect(page).toHaveTitle("online");
  expect(await buildOf("desk")).toBe("1.2.3-dev");
  await expect.poll(() => game.lines.join()).toContain(`http://127.0.0.1:${port}/devices/my-game/desk`);

  const watcher = await mqtt.connectAsync(`ws://127.0.0.1:${port}/mqtt`, { reconnectPeriod: 0 });
  await page.goto("about:blank");
  await vite.restart();
  await page.goto(`${url()}?device=second&build=mine`);
  await expect(page).toHaveTitle("online");
  expect([watcher.connected, await buildOf("second")]).toEqual([true, "mine"]);
  await watcher.endAsync();

  // A phone, or anyone else who reaches Vite, is no more than a device of the game.
  const [path] = /\/__playtwin\/\w+\//.exec(await sdkModule(url()));
  const phone = await mqtt.connectAsync(`ws://${new URL(url()).host}${path}my-game`, { protocolVersion: 5 });
  await phone.subscribeAsync("playtwin/v1/down/my-game/phone/#");
  await expect(phone.subscribeAsync("playtwin/v1/up/#")).rejects.toThrow(/not authorized/i);
  await expect(phone.publishAsync("playtwin/v1/down/my-game/desk/config", "{}", { qos: 1 })).rejects.toThrow();
  await phone.endAsync();

  await page.close();
  await vite.close();
  expect(await answers(port)).toBe(false);
});

test("a server with a path gets a console under that path, and another project is told of it", async ({ page }) => {
  const origin = `http://127.0.0.1:${await freePort()}`;
  const game = project({ server: `${origin}/tools/twin` });
  await page.goto((await develop(game)).url());
  await expect(page).toHaveTitle("online");
  await expect.poll(() => game.lines.join()).toContain(`${origin}/tools/twin/devices/my-game/desk`);
  const other = project({ server: origin });
  await develop(other);
  expect(other.lines.join()).toContain("has a --base-path");
});

test("a console that it started ends when Vite is killed", async () => {
  const port = await freePort();
  const args = [resolve("node_modules/vite/bin/vite.js"), "--host", "127.0.0.1", "--port", `${await freePort()}`];
  const vite = spawn(process.execPath, args, { cwd: project({ port }).root, stdio: "ignore" });
  closers.push(() => vite.kill("SIGKILL"));
  await expect.poll(() => answers(port), { timeout: 60_000 }).toBe(true);
  vite.kill("SIGKILL");
  await expect.poll(() => answers(port)).toBe(false);
});

test("it finds a console with logins and leaves it running, and no build holds its address or token", async ({
  page,
}) => {
  const operator = "an-operators-token-of-some-length";
  const found = await startConsole({ args: ["--auth"], token: operator });
  closers.push(() => found.close());
  const { token } = await found.api(createToken, { body: { role: "device", game: "my-game" } });
  const game = project({ server: found.url, token }, "sdk");
  const { vite, url } = await develop(game);
  await page.goto(url());
  await expect(page).toHaveTitle("online");
  await page.close();
  await vite.close();
  expect(await answers(found.port)).toBe(true);

  await build(game.config);
  const assets = join(game.root, "dist/assets");
  const built = readdirSync(assets).map((file) => readFileSync(join(assets, file), "utf8"));
  // Older bundlers refuse the literal of a big integer.
  expect(/\b10n\b/.test(built.join())).toBe(false);
  expect(built.join()).toMatch(/1\.2\.3-\d{8}T/);
  for (const secret of [token, `:${found.port}`, "__playtwin/"]) expect(built.join().includes(secret)).toBe(false);
  const previewed = await preview(game.config);
  closers.push(() => previewed.close());
  expect((await fetch(previewed.resolvedUrls.local[0])).headers.get("document-policy")).toBe("js-profiling");

  const careless = project({ server: found.url, token: operator });
  expect(await sdkModule((await develop(careless)).url())).not.toContain(operator);
  expect(careless.lines.join()).toContain("is a person's");
});

test("Vite runs on, and says why, if the port is another program's or the package has no console", async () => {
  const other = createHttpServer((_, response) => response.end("{}")).listen(0, "127.0.0.1");
  closers.push(() => other.close());
  await once(other, "listening");
  const { port } = other.address();
  for (const [game, why] of [
    [project({ port }), `Port ${port} is held by a program that is no Playtwin console`],
    [project({ port: await freePort() }, "sdk"), "this package holds only the SDK"],
  ]) {
    const { url } = await develop(game);
    expect([(await fetch(url())).ok, game.lines.join()]).toEqual([true, expect.stringContaining(why)]);
  }
});

test("a build whose console is away says so in a line, and keeps its maps out of the site and for later", async () => {
  const workers = 'import A from "./inlined.js?worker&inline"; import B from "./apart.js?worker"; new A(); new B();';
  const game = project({ port: await freePort(), sourceMaps: { game: "my-game" } }, "sdk", workers);
  for (const name of ["inlined.js", "apart.js"]) writeFileSync(join(game.root, name), `postMessage("${name}");`);
  mkdirSync(join(game.root, "public"));
  writeFileSync(join(game.root, "public/level.map"), "#.#");
  await build(game.config);
  const site = readdirSync(join(game.root, "dist"), { recursive: true }).filter((file) => /\.(js|map)$/.test(file));
  expect(site.filter((file) => file.endsWith(".map"))).toEqual(["level.map"]);
  const code = site.map((file) => readFileSync(join(game.root, "dist", file), "utf8")).join();
  expect(code.includes("sourceMappingURL")).toBe(false);
  const said = /were not sent. No console answers at .*ECONNREFUSED.* upload (\S+) --game my-game --build (\S+)/;
  const [, folder, id] = said.exec(game.lines.join("\n"));
  const kept = ["index", "apart"].map((name) =>
    existsSync(join(folder, `${site.find((file) => file.includes(name))}.map`)),
  );
  expect([code.includes(id), kept]).toEqual([true, [true, true]]);
});
