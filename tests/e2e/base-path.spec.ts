import { statSync } from "node:fs";
import { expect } from "@playwright/test";
import { lacks } from "../../scripts/programs.ts";
import { selfSigned } from "../support/certificate.ts";
import { runCli, startConsole } from "../support/console.ts";
import { test } from "../support/saving-data.ts";
import { BASE_PATH, startWebProxy } from "../support/web-proxies.ts";
import { startWebhook } from "../support/webhook.ts";

test.skip(lacks("chromium", "openssl", "nginx", "caddy"));
test.use({ ignoreHTTPSErrors: true });

const TOKEN = "an-operators-token-of-some-length";
let closers = [];
test.afterEach(async () => {
  await Promise.all(closers.map((one) => one.close()));
  closers = [];
});

/** Signs in through the proxy. `strays` gathers all that any page or worker asks for outside the path, or in vain. */
async function deploy(program, context, page) {
  const { cert } = selfSigned();
  const playtwin = await startConsole({ args: ["--auth", "--base-path", BASE_PATH], token: TOKEN });
  closers.push(playtwin);
  const proxy = await startWebProxy(program, { consolePort: playtwin.port, cert });
  closers.push(proxy);
  const { url } = proxy;
  const strays = [];
  const isOutside = (address) => /^(http|ws)/.test(address) && !address.replace(/^ws/, "http").startsWith(url);
  context.on("request", (request) => isOutside(request.url()) && strays.push(request.url()));
  context.on(
    "response",
    (answer) => answer.status() === 404 && !answer.url().includes("/api/") && strays.push(answer.url()),
  );
  context.on("weberror", (failure) => strays.push(failure.error().message));
  const checkLinks = async (shown) => {
    const links = await shown.locator("a[href]").evaluateAll((all) => all.map(({ href }) => href));
    strays.push(...links.filter(isOutside));
  };
  const cli = (...args) => runCli([...args, "--server", url, "--token", TOKEN], { NODE_EXTRA_CA_CERTS: cert });

  await page.goto(`${url}?token=${TOKEN}`);
  await expect(page).toHaveURL(`${url}/`);
  expect(await context.cookies()).toMatchObject([{ path: BASE_PATH, secure: true, httpOnly: true }]);
  return { url, strays, checkLinks, cli };
}

async function play(context, { url, cli, checkLinks }, name) {
  const token = (await cli("token", "create", "--role", "device", "--game", name)).stdout.trim();
  const game = await context.newPage();
  await game.setViewportSize({ width: 360, height: 400 });
  await game.goto(`${url}/play/${name}?device=desk&token=${token}`);
  await expect(game.locator("#twin")).toContainText("Live twin");
  await checkLinks(game);
  return game;
}

const boardOf = (shown) => shown.getByRole("grid", { name: "Board" }).getByRole("gridcell").allTextContents();

/** Plays 2048 through the proxy, and leaves the page on its twin. */
async function mirror(context, page, deployed) {
  const game = await play(context, deployed, "2048");
  await page.goto(await game.locator("#twin").evaluate(({ href }) => href));
  await expect.poll(() => boardOf(page)).toHaveLength(16);
  for (const key of ["Escape", "ArrowLeft", "ArrowUp", "ArrowRight"]) await game.keyboard.press(key);
  await expect.poll(async () => `${await boardOf(page)}` === `${await boardOf(game)}`).toBe(true);

  await page.getByRole("button", { name: "Pause", exact: true }).click();
  await game.close();
  expect(await deployed.cli("doctor")).toMatchObject({ code: 0, stdout: expect.stringContaining("Faults: 0.") });
}

test("behind Caddy, a game is mirrored", async ({ context, page }) => {
  const deployed = await deploy("caddy", context, page);
  await mirror(context, page, deployed);
  expect(deployed.strays).toEqual([]);
});

test("behind nginx, a game is mirrored, and every page and link stays under the base path", async ({
  context,
  page,
}) => {
  const deployed = await deploy("nginx", context, page);
  const { url, strays, checkLinks } = deployed;
  await mirror(context, page, deployed);

  // The address follows the cursor, and opens the same moment again.
  await expect(page).toHaveURL(new RegExp(`^${url}/sessions/2048/desk/.*t=`));
  await page.goto(`${page.url()}&panel=profiler&profiler=analyzer`);
  await expect(page.locator('a[href*="profiler=analyzer"]').first()).toBeAttached();
  await checkLinks(page);
  await expect.poll(() => boardOf(page)).toHaveLength(16);
  for (const tab of await page.getByRole("tab").all()) {
    await tab.click();
    await checkLinks(page);
  }
  await page.getByRole("button", { name: "Export", exact: true }).first().click();
  const download = page.waitForEvent("download");
  await page
    .getByRole("dialog")
    .getByRole("button", { name: /^(Download|Export)/ })
    .click();
  expect(statSync(await (await download).path()).size).toBeGreaterThan(1000);
  await page.keyboard.press("Escape");

  const sections = await page.getByRole("banner").getByRole("navigation").getByRole("link").all();
  expect(sections.length).toBeGreaterThanOrEqual(8);
  for (const section of sections) {
    await section.click();
    await expect(section).toHaveAttribute("aria-current", "page");
    await expect(page.getByRole("heading", { level: 1 })).toHaveText(await section.innerText());
    await checkLinks(page);
  }
  await expect(page.getByRole("figure", { name: "SDK snippet" })).toContainText(
    `url: "${url.replace("http", "ws")}/mqtt"`,
  );
  await page.getByLabel("Colleague's name").fill("qa");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("figure", { name: "sign-in link" })).toContainText(`${url}/?token=pt_`);
  expect((await context.request.get(`${url}/sdk/playtwin.tgz`)).status()).toBe(200);
  expect((await (await context.request.get(`${url}/api/openapi.json`)).json()).servers).toEqual([{ url }]);

  const webhook = await startWebhook();
  closers.push(webhook);
  const rule = { game: "2048", when: "offline", forMs: 1000, webhook: `${webhook.url}/hook` };
  const saved = await context.request.put(`${url}/api/alerts/gone`, { data: rule });
  expect((await saved.json()).dashboardUrl).toBe(url);

  await page.goto(`${url}/?token=wrong`);
  await expect(page).toHaveURL(`${url}/?refused=401`);
  await expect(page.getByRole("alert")).toContainText("wrong or revoked");
  expect(strays).toEqual([]);
});

test("under a base path, the games with physics and their twins find their workers and files", async ({
  context,
  page,
}) => {
  const deployed = await deploy("nginx", context, page);
  for (const name of ["slingshot", "ascend"]) {
    const game = await play(context, deployed, name);
    const card = page.getByRole("listitem", { name: `${name}/desk` });
    await expect(card.locator("canvas, svg").first()).toBeVisible();
    await game.close();
    await card.getByRole("link").first().click();
    await expect(page.locator("main canvas").first()).toBeVisible();
    await deployed.checkLinks(page);
    await page.goBack();
  }
  expect(deployed.strays).toEqual([]);
});
