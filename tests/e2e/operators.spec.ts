import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import AxeBuilder from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";
import { listCommands, listPresets, savePreset, sendCommand } from "../../shared/api/commands.ts";
import { deviceLayer, gameLayer } from "../../shared/api/config.ts";
import { listRollouts, startRollout } from "../../shared/api/rollouts.ts";
import { startConsole, type TestConsole } from "../support/console.ts";
import { operatorOf } from "../support/operator.ts";
import { PlainDevice } from "../support/plain-device.ts";
import { test } from "../support/saving-data.ts";

const manifest = {
  config: { properties: { coins: { type: "number", default: 5 }, lives: { type: "integer", default: 3 } } },
  commands: [{ name: "restart" }, { name: "give", args: { properties: { coins: { type: "number" } } } }],
};

let server: TestConsole;
let fleet: PlainDevice[];
let game: string;
let games = 0;

const field = (page: Page, label: string) => page.getByLabel(label, { exact: true });
const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
const change = (page: Page) => page.getByRole("region", { name: "Change to send" });
const put = (values: Record<string, unknown>) => server.api(gameLayer.put, { params: { game }, body: { values } });
const layer = async () => (await server.api(gameLayer.get, { params: { game } })).values;
const open = (page: Page, rest = "") => page.goto(`${server.url}/config?game=${game}${rest}`);

test.beforeAll(async () => {
  server = await startConsole();
});
test.beforeEach(async () => {
  game = `game${++games}`;
  fleet = ["a", "b", "c"].map((device) => new PlainDevice({ game, device, manifest }));
  await Promise.all(fleet.map((device) => device.connect(server.mqttUrl)));
});
test.afterEach(() => Promise.all(fleet.map((device) => device.leave())));
test.afterAll(() => server.close());

test("a double click advances a rollout once, and the page shows the evidence as it gathers", async ({ page }) => {
  await server.api(startRollout, { params: { game }, body: { values: { coins: 1 }, manual: true, holdMs: 1000 } });
  await open(page, "&tab=rollouts");
  await expect(page.getByRole("row", { name: "Healthy for a whole stage" })).toContainText("1");
  await expect(page.getByText("This stage has passed")).toBeVisible();
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);

  // The second click comes only once the page has moved on to the next stage.
  await button(page, "Go to 50% now").click();
  await button(page, "Go to 100% now").hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await expect(page.getByRole("row", { name: "Healthy for a whole stage" })).toContainText("2");
  expect(await server.api(listRollouts, { params: { game } })).toMatchObject([{ state: "running", stage: 1 }]);

  await Promise.all(fleet.flatMap((device) => (device.configs.length > 0 ? device.sayOnline(false) : [])));
  await expect(page.getByRole("row", { name: "Up now" })).toHaveText("Up now01");
});

test("a double click, or a press after a lost answer, sends one command", async ({ page }) => {
  const names = async () => (await server.api(listCommands, { query: { game } })).map(({ name }) => name);
  await open(page, "&device=a&tab=commands");
  await button(page, "restart").dblclick();
  await button(page, "give…").click();
  await page.route("**/api/commands/*", (route) => route.fetch().then(() => route.abort()));
  await button(page, "Send").click();
  await expect(page.getByText("The console does not answer")).toBeVisible();
  await page.unrouteAll();
  const answered = page.waitForResponse("**/api/commands/*");
  await button(page, "Send").click();
  await answered;
  expect(await names()).toEqual(["give", "restart"]);
});

test("Undo takes out one's own change and leaves another's, or says that it no longer can", async ({ page }) => {
  await open(page, "&tab=history");
  await field(page, "coins").fill("1");
  await button(page, "Send").click();
  await expect.poll(layer).toEqual({ coins: 1 });
  await put({ coins: 2 });
  await expect(button(page, "Revert")).toBeVisible();
  await button(page, "Undo").click();
  await expect(page.getByRole("dialog")).toContainText("can no longer be undone: coins changed again");

  await put({ coins: 1, lives: 9 });
  await expect(page.getByRole("dialog")).toContainText("On a, b and c: coins: 1 → 5");
  await button(page, "Take version 1 out").click();
  await expect.poll(layer).toEqual({ lives: 9 });
});

test("edits are kept through another layer, another page and a reload", async ({ page }) => {
  await open(page);
  await field(page, "coins").fill("42");
  await page.getByRole("link", { name: "a", exact: true }).click();
  await expect(field(page, "coins")).toHaveValue("5");
  await page.getByRole("link", { name: "Every device unsent" }).click();
  await page.getByRole("link", { name: "Sessions" }).click();
  await page.goBack();
  await page.reload();
  await expect(field(page, "coins")).toHaveValue("42");
  await button(page, "Send").click();
  await expect.poll(layer).toEqual({ coins: 42 });
  await expect(page.getByText("unsent")).toHaveCount(0);
});

test("a number field gives the number that was meant, or a message", async ({ page }) => {
  await open(page);
  async function type(text: string): Promise<void> {
    await field(page, "coins").selectText();
    await page.keyboard.type(text);
  }
  await field(page, "lives").fill("4");
  await type("1,000");
  await expect(page.getByText("nothing between thousands")).toBeVisible();
  await expect(change(page)).not.toContainText("coins");
  await button(page, "Send").click();
  await type("1e3");
  await expect(change(page)).toContainText("coins: not set → 1000");
  expect(await layer()).toEqual({});
  await type("2,5");
  await page.keyboard.press("ArrowUp");
  await button(page, "Send").click();
  await expect.poll(layer).toEqual({ coins: 3.5, lives: 4 });
});

test("Configure on the fleet shows another operator's change, and keeps its edits when it is closed", async ({
  page,
}) => {
  const params = { game, device: "a" };
  await page.goto(server.url);
  await page
    .getByRole("listitem", { name: `${game}/a` })
    .getByRole("checkbox")
    .check();
  await button(page, "Configure").click();
  await field(page, "coins").fill("20");
  await page.getByRole("dialog").getByRole("button", { name: "Close" }).click();
  await server.api(deviceLayer.put, { params, body: { values: { coins: 7, lives: 1 } } });
  await button(page, "Configure").click();
  await expect(change(page).getByRole("alert")).toContainText("coins: not set → 7");
  await expect(button(page, "Send")).toBeDisabled();
  await button(page, "Put my change on top of theirs").click();
  await button(page, "Send").click();
  await expect.poll(() => server.api(deviceLayer.get, { params })).toMatchObject({ values: { coins: 20, lives: 1 } });
});

test("a replaced or deleted preset can be brought back, and a cancelled command says so", async ({ page }) => {
  const params = { game, label: "Gift" };
  const saved = async () => (await server.api(listPresets, { params })).map(({ command }) => command.args);
  await server.api(savePreset, { params, body: { name: "give", args: { coins: 1 } } });
  await server.api(sendCommand, { params: { game, device: "away" }, body: { name: "restart" } });
  await open(page, "&tab=commands");
  const panel = page.getByRole("tabpanel", { name: "Commands" });
  await button(page, "Gift…").click();
  await panel.getByLabel("coins", { exact: true }).fill("2");
  await button(page, "Save preset").click();
  await expect(panel.getByRole("status")).toContainText('Replaced the preset "Gift"');
  await button(page, "Undo").click();
  await expect(panel.getByRole("status")).toHaveCount(0);
  await expect(button(page, "Gift…")).toHaveAttribute("title", 'give {"coins":1}');
  await button(page, "Delete preset").click();
  await expect.poll(saved).toEqual([]);
  await button(page, "Undo").click();
  await expect.poll(saved).toEqual([{ coins: 1 }]);

  await button(page, "Cancel").click();
  await expect(page.getByRole("list", { name: "Sent commands" })).toContainText("Cancelled");
});

test("a game in a frame without storage runs a command once, and says that it forgets", async ({ page }) => {
  const shared = await startConsole({ args: ["--auth"], token: "an-operator-token-for-tests" });
  const options = { url: shared.wsUrl, game, device: "framed", token: "an-operator-token-for-tests" };
  const frame = `<script src="${shared.url}/sdk/playtwin.js"></script><script>let runs = 0;
    Playtwin.connect({ ...${JSON.stringify(options)}, commands: { count: { run: () => ++runs } } })</script>`;
  const site = createServer(({ url }, response) =>
    response
      .setHeader("content-type", "text/html")
      .end(url === "/game" ? frame : '<iframe sandbox="allow-scripts" src="/game"></iframe>'),
  ).listen(0, "127.0.0.1");
  try {
    await once(site, "listening");
    await page.goto(`http://127.0.0.1:${(site.address() as AddressInfo).port}`);
    const operator = operatorOf(shared.api, options);
    expect([await operator.command("count"), await operator.command("count")]).toMatchObject([
      { value: 1 },
      { value: 2 },
    ]);
    expect((await operator.twin()).manifest).toMatchObject({ dedupes: true, forgets: true });
  } finally {
    site.close().closeAllConnections();
    await shared.close();
  }
});
