import { exec } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, type Page } from "@playwright/test";
import { createToken, listTokens, revokeToken } from "../../shared/api/access.ts";
import { scratchDir, startConsole, type TestConsole } from "../support/console.ts";
import { test } from "../support/saving-data.ts";

/** Short, so that the limit on wrong tokens would lock it out. */
const TOKEN = "a-short-token-123";
let server: TestConsole;

const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
const named = async (name?: string) => (await server.api(listTokens)).filter((token) => token.name === name);

async function openConnect(page: Page): Promise<void> {
  await page.goto(`${server.url}/?token=${TOKEN}`);
  await page.goto(`${server.url}/connect`);
}

test.beforeAll(async () => {
  server = await startConsole({ args: ["--auth"], token: TOKEN });
});
test.afterAll(() => server.close());

test("Enter makes a link, each link names its person and role, and a revoked token is no longer offered", async ({
  page,
}) => {
  await openConnect(page);
  const links = page.getByRole("figure", { name: "sign-in link" });
  for (const [name, role] of Object.entries({ lead: "operator", qa: "viewer" })) {
    await page.getByLabel("Role").selectOption(role);
    await page.getByLabel("Colleague's name").fill(name);
    await page.keyboard.press("Enter");
    await expect(page.getByText(`For ${name}, as ${role}:`)).toBeVisible();
  }
  await expect(links).toHaveCount(2);

  await button(page, "Create its token").dblclick();
  await button(page, "QR code for 2048").dblclick();
  await expect(page.getByRole("figure", { name: "SDK snippet" })).toContainText("pt_");
  await expect(page.getByRole("img", { name: /QR code/ })).toBeVisible();
  const made = [...(await named(undefined)), ...(await named("QR code")), ...(await named("lead"))];
  expect(made).toHaveLength(3);

  for (const { id } of made) await server.api(revokeToken, { params: { id } });
  await expect(links).toHaveCount(1);
  await expect(links).toHaveAccessibleName("sign-in link for qa, viewer");
  await expect(page.getByRole("figure", { name: "SDK snippet" })).toContainText("DEVICE_TOKEN");
  await expect(page.getByRole("img", { name: /QR code/ })).toHaveCount(0);
});

test("a revoked tab stops asking and locks nobody out, and a revoked link leads to the sign-in page", async ({
  page,
}) => {
  const { id, token } = await server.api(createToken, { body: { role: "viewer" } });
  await page.clock.install();
  await page.goto(`${server.url}/?token=${token}`);
  await expect(page.getByRole("link", { name: "Sessions" })).toBeVisible();
  await server.api(revokeToken, { params: { id } });
  await expect(page.getByRole("alert")).toContainText("your token was revoked");

  const asked: string[] = [];
  page.on("request", (request) => asked.push(request.url()));
  await page.clock.runFor(60_000);
  await page.evaluate(async () => {
    for (let i = 0; i < 12; i++) await fetch("/api/devices");
  });
  expect(asked.filter((url) => url.includes("/api/") && !url.endsWith("/api/devices"))).toEqual([]);

  await page.goto(`${server.url}/?token=${token}`);
  await expect(page.getByRole("alert")).toContainText("That link is wrong or revoked");
  expect(page.url()).not.toContain(token);
  await page.getByLabel("Token or link").fill(TOKEN);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("link", { name: "Sessions" })).toBeVisible();
});

test("the SDK's install command and snippet work as copied, in an empty folder", async ({ page }) => {
  await openConnect(page);
  await page.getByLabel("Device id").fill("fresh");
  await page.keyboard.press("Enter");
  const snippet = page.getByRole("figure", { name: "SDK snippet" });
  await expect(snippet).toContainText("pt_");
  const cwd = scratchDir();
  const env = { ...process.env, PLAYTWIN_SDK_DIR: cwd, npm_config_prefer_offline: "true", npm_config_audit: "false" };
  writeFileSync(join(cwd, "package.json"), "{}");
  writeFileSync(join(cwd, "game.mjs"), `${await snippet.textContent()}\nawait twin.close();`);
  const install = await page.getByRole("figure", { name: "install command" }).textContent();
  await promisify(exec)(`${install} && node game.mjs`, { cwd, env });
  await expect(page.getByText("my-game/fresh sent its first")).toBeVisible();
});
