import { exec } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import AxeBuilder from "@axe-core/playwright";
import { expect } from "@playwright/test";
import { renderSVG } from "uqr";
import { lacks, programs } from "../../scripts/programs.ts";
import { scratchDir, startConsole } from "../support/console.ts";
import { test } from "../support/saving-data.ts";

test.skip(lacks("chromium", "mosquitto-clients", "python3-paho-mqtt"));

let playtwin;
let operatorLink;

test.beforeAll(async () => {
  playtwin = await startConsole({ args: ["--auth"] });
  [operatorLink] = /http\S+token=\S+/.exec(playtwin.output);
});

test.afterEach(({ browser }) => Promise.all(browser.contexts().map((context) => context.close())));
test.afterAll(() => playtwin.close());

test("each snippet of the Connect page, pasted as it is, makes a twin appear", async ({ page, browser }) => {
  const shell = (command) => promisify(exec)(command, { env: { ...process.env, PLAYTWIN_SDK_DIR: scratchDir() } });
  const inFile = (name, text) => {
    const file = join(scratchDir(), name);
    writeFileSync(file, text);
    return file;
  };
  const runners = {
    SDK: (text) => shell(`node --input-type=module < ${inFile("game.js", `${text}\nawait twin.close();`)}`),
    "Script tag": async (text) => (await browser.newPage()).goto(`file://${inFile("game.html", text)}`),
    mosquitto_pub: shell,
    Python: (text) => shell(`${programs["python3-paho-mqtt"]()} ${inFile("game.py", text)}`),
  };

  await page.goto(operatorLink);
  await expect(page).toHaveURL(`${playtwin.url}/`);
  await page.getByRole("link", { name: "Connect", exact: true }).click();
  for (const [i, [name, run]] of Object.entries(runners).entries()) {
    await page.getByLabel("Device id").fill(`desk-${i}`);
    await page.getByRole("button", { name: "Create its token" }).click();
    await page.getByRole("tab", { name }).click();
    const snippet = page.getByRole("figure", { name: `${name} snippet` });
    await expect(snippet).toContainText("pt_");
    await run(await snippet.textContent());
    await expect(page.getByText(`my-game/desk-${i} sent its first`)).toBeVisible();
  }
  const { violations } = await new AxeBuilder({ page }).analyze();
  expect(violations.filter(({ impact }) => impact === "serious" || impact === "critical")).toEqual([]);
  await page.getByRole("link", { name: "Open its twin" }).click();
  await expect(page.getByRole("grid", { name: "Board" }).getByRole("gridcell")).toHaveText(["2", "", "", "4"]);
});

test("a QR code joins one phone, and a viewer can look but not invite", async ({ page, browser }) => {
  await page.goto(operatorLink);
  await page.goto(`${playtwin.url}/connect`);
  await page.getByRole("button", { name: "QR code for 2048" }).click();
  const address = await page.getByRole("link", { name: "Open it on this machine" }).getAttribute("href");
  const picture = await page.getByRole("img", { name: /QR code/ }).getAttribute("src");
  expect(decodeURIComponent(picture)).toContain(renderSVG(address, { border: 4 }));

  const phone = await browser.newPage({ viewport: { width: 320, height: 560 } });
  await phone.goto(address);
  await expect(page.getByText(/2048\/phone-\w+ sent its first/)).toBeVisible();
  expect(phone.url()).not.toContain("token");
  await phone.close();

  await page.getByLabel("Colleague's name").fill("qa");
  await page.getByRole("button", { name: "Create a sign-in link" }).click();
  const viewer = await browser.newPage();
  await viewer.goto(`${playtwin.url}/connect`);
  await viewer.getByLabel("Token or link").fill(await page.getByRole("figure", { name: "sign-in link" }).textContent());
  await viewer.getByRole("button", { name: "Sign in" }).click();
  await expect(viewer.getByRole("button", { name: "QR code for 2048" })).toBeDisabled();
  expect(await viewer.evaluate(() => document.cookie)).toBe("");

  await page
    .getByRole("row", { name: /^qa viewer/ })
    .getByRole("button")
    .click();
  await page.getByRole("button", { name: "Revoke and disconnect" }).click();
  await expect(viewer.getByRole("heading", { name: "Sign in to Playtwin" })).toBeVisible();
});

test("every page runs within its content security policy, which stops an injected script", async ({ page }) => {
  const violations = [];
  await page.exposeFunction("violated", (text) => violations.push(text));
  await page.addInitScript(() =>
    addEventListener("securitypolicyviolation", (event) => window.violated(`${location.pathname} ${event.blockedURI}`)),
  );
  await page.setViewportSize({ width: 640, height: 480 });
  await page.goto(operatorLink);
  for (const path of [
    "/",
    "/sessions",
    "/config",
    "/topics",
    "/connect",
    "/play/2048/",
    "/play/slingshot/",
    "/play/ascend/",
  ]) {
    await page.goto(playtwin.url + path);
    await expect(page.locator("h1, canvas").first()).toBeVisible();
    await page.evaluate(() => document.body.append(Object.assign(document.createElement("script"), { text: "0" })));
    await expect.poll(() => violations).toEqual([`${path} inline`]);
    violations.length = 0;
  }
});
