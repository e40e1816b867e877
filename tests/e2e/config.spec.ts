import AxeBuilder from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";
import { connectAsync } from "mqtt";
import { connect, type Twin } from "playtwin/sdk";
import { z } from "zod";
import { listCommands, sendCommand } from "../../shared/api/commands.ts";
import { deviceLayer, gameLayer } from "../../shared/api/config.ts";
import { upTopic } from "../../shared/protocol/topics.ts";
import { startConsole, type TestConsole } from "../support/console.ts";
import { test } from "../support/saving-data.ts";

const game = "kiosk";
const config = z.object({
  gravity: z.number().min(0).max(30).default(9.8).describe("<b>Metres</b> a second squared"),
  sound: z.boolean().default(true),
  look: z.object({ tile: z.string().default("#e4572e"), ease: z.enum(["in", "out"]).default("in") }).prefault({}),
});

let running: TestConsole;
let twins: Twin<z.output<typeof config>>[];
const moves: string[] = [];

const field = (page: Page, label: string) => page.getByLabel(label, { exact: true });
const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();
const tab = (page: Page, name: string) => page.getByRole("tab", { name }).click();

test.beforeAll(async () => {
  running = await startConsole();
  twins = ["a", "b"].map((device) =>
    connect({
      ...{ url: running.mqttUrl, game, device, config, storage: false, autoProfile: false, onProblem() {} },
      onConfig({ gravity }) {
        if (device === "b" && gravity === 1) throw new Error("The level needs more gravity");
      },
      commands: {
        move: {
          args: z.object({ direction: z.enum(["up", "down", "left", "right"]) }),
          run: ({ direction }) => moves.push(direction),
        },
        jam: { run: () => Promise.reject(new Error("The door is stuck")) },
      },
    }),
  );
  await Promise.all(twins.map((twin) => twin.flush()));
});

test.afterAll(async () => {
  await Promise.all(twins.map((twin) => twin.close()));
  await running?.close();
});

test("an operator edits the manifest's form, sees the reach and each device's answer, and goes back", async ({
  page,
}) => {
  const change = page.getByRole("region", { name: "Change to send" });
  await page.goto(`${running.url}/config?game=${game}`);
  await expect(page.getByText("<b>Metres</b> a second squared")).toBeVisible();
  await field(page, "gravity").fill("99");
  await expect(change).toContainText("gravity must be a number from 0 to 30");
  await expect(change.getByRole("button", { name: "Send" })).toBeDisabled();

  await field(page, "gravity").fill("1");
  await page.getByRole("switch", { name: "sound" }).press("Space");
  await field(page, "ease").selectOption("out");
  await field(page, "tile colour").fill("#00ff00");
  await expect(change).toContainText(/gravity: not set → 1.*Reaches 2 devices, 2 online/);
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);

  await running.api(gameLayer.put, { params: { game }, body: { values: { theirs: 1 } } });
  await expect(change.getByRole("alert")).toContainText("theirs: not set → 1");
  await press(page, "Put my change on top of theirs");
  await press(page, "Send");
  await expect(page.getByRole("list", { name: "Devices" }).getByRole("listitem")).toHaveText([
    /bRejectedThe level needs more gravity/,
    /aApplied/,
  ]);
  expect(twins[0]?.config).toEqual({ gravity: 1, sound: false, look: { tile: "#00ff00", ease: "out" } });

  await page.getByRole("link", { name: "b", exact: true }).click();
  await expect(page.getByRole("row", { name: /^gravity/ })).toHaveText("gravity19.8game layer");
  await page.getByRole("link", { name: "Every device" }).click();
  await tab(page, "History");
  await press(page, "Undo");
  await press(page, "Roll back to version 1");
  await expect.poll(() => twins[0]?.config.gravity).toBe(9.8);
  // An edit that begins before the page has the new version would count as overtaken.
  await expect(field(page, "gravity")).toHaveValue("9.8");

  await field(page, "gravity").fill("5");
  await press(page, "Roll out…");
  await press(page, "Start the rollout");
  await tab(page, "Rollouts");
  await expect.poll(() => twins.map((twin) => twin.config.gravity).sort()).toEqual([5, 9.8]);
  await expect(field(page, "gravity")).toBeDisabled();
  const canary = twins[0]?.config.gravity === 5 ? "a" : "b";
  await page.goto(`${running.url}/config?game=${game}&device=${canary}&tab=rollouts`);
  await expect(field(page, "gravity")).toHaveValue("5");
  await expect(page.getByRole("form")).toContainText("game layer, in rollout");
  await press(page, "Roll back");
  await expect(page.getByRole("list", { name: "Rollouts" })).toContainText("Rolled back at 10%");
});

test("a device without a manifest gets the JSON view and an offer to adopt, and a hostile manifest a form", async ({
  page,
}) => {
  const client = await connectAsync(running.mqttUrl);
  const send = (game: string, kind: string, payload: object) =>
    client.publishAsync(upTopic({ game, device: "d" }, kind), JSON.stringify(payload), { qos: 1 });
  const many = Object.fromEntries([..."abcdefghij"].map((key) => [key, { $ref: "#/$defs/node" }]));
  const properties = { name: { type: "string", pattern: "^(a+)+$" }, ...many };
  await send("hostile", "manifest", {
    config: { properties, $defs: { node: { properties: { ...many, root: { $ref: "#" } } } } },
  });
  await send("plain", "reported", { rev: "elsewhere", values: { lives: 3 } });
  await client.endAsync();

  await page.goto(`${running.url}/config?game=plain`);
  await press(page, "Adopt");
  await page.getByRole("link", { name: /^d 1 key/ }).click();
  await expect(field(page, "Values as JSON")).toHaveValue(/"lives": 3/);
  await field(page, "Values as JSON").fill('{"lives": 4}');
  await field(page, "Values as JSON").fill('{"lives": 45');
  await press(page, "Send");
  await expect(page.getByText("This is not JSON")).toBeVisible();
  await field(page, "Values as JSON").fill('{"lives": 45}');
  await press(page, "Send");
  await expect
    .poll(() => running.api(deviceLayer.get, { params: { game: "plain", device: "d" } }))
    .toEqual({ values: { lives: 45 }, replace: true, version: 2 });

  await field(page, "Game").selectOption("hostile");
  await field(page, "name").fill(`${"a".repeat(70)}!`);
  await expect(page.getByRole("region", { name: "Change to send" })).toContainText("name must be a text that matches");
});

test("commands, presets and the arrow keys reach a live device, and nothing does from the past", async ({ page }) => {
  const sent = page.getByRole("list", { name: "Sent commands" }).getByRole("listitem");
  await page.goto(`${running.url}/devices/${game}/a?panel=commands`);
  await press(page, "jam");
  await expect(sent.first()).toContainText(/Failed.*The door is stuck/);
  await press(page, "move…");
  await field(page, "direction").selectOption("down");
  await field(page, "Preset label").fill("Drop");
  await press(page, "Save preset");
  await press(page, "Drop…");
  await press(page, "Send");
  await expect(sent.first()).toContainText(/move {"direction":"down"}Done/);
  await press(page, "Delete preset");
  await expect(page.getByRole("button", { name: "Drop…" })).toHaveCount(0);

  await page.getByRole("switch", { name: "Steer with the arrow keys" }).press("Space");
  for (const key of ["ArrowLeft", "ArrowUp", "ArrowRight"]) await page.keyboard.press(key);
  await expect.poll(() => moves).toEqual(["down", "left", "up", "right"]);

  await page.getByRole("slider", { name: "Timeline" }).click({ position: { x: 100, y: 10 } });
  await expect(page.getByRole("note")).toContainText("nothing can be sent");
  await expect(page.getByRole("button", { name: "jam" })).toHaveCount(0);
  await page.keyboard.press("ArrowLeft");
  await press(page, "Return to the present");
  await expect(page.getByRole("switch", { name: "Steer with the arrow keys" })).not.toBeChecked();
  await press(page, "Move up");
  await expect.poll(() => moves).toEqual(["down", "left", "up", "right", "up"]);
  expect(await running.api(listCommands)).toHaveLength(6);
});

test("nothing can be sent from a session that a newer one has replaced", async ({ page }) => {
  const client = await connectAsync(running.mqttUrl);
  const send = (kind: string, payload: object) =>
    client.publishAsync(upTopic({ game: "ends", device: "d" }, kind), JSON.stringify(payload), { qos: 1 });
  await send("status", { online: true, session: "first" });
  await send("manifest", { commands: [{ name: "restart" }] });
  await send("status", { online: true, session: "second" });
  await client.endAsync();
  await page.goto(`${running.url}/sessions/ends/d/first?panel=commands`);
  await expect(page.getByRole("note")).toContainText("nothing can be sent");
  await expect(page.getByRole("button", { name: "restart" })).toHaveCount(0);
  await tab(page, "Config");
  await expect(page.getByRole("tabpanel", { name: "Config" }).getByRole("note")).toBeVisible();
  await expect(page.getByRole("form")).toHaveCount(0);
  await press(page, "Return to the present");
  await expect(page).toHaveURL(/devices\/ends\/d/);
  await tab(page, "Commands");
  await expect(page.getByRole("button", { name: "restart" })).toBeEnabled();
});

test("a viewer sees layers and commands, and has no control that sends", async ({ page }) => {
  const shared = await startConsole({ args: ["--auth"], token: "an-operator-token-for-tests" });
  try {
    const params = { game, device: "away" };
    await shared.api(gameLayer.put, { params, body: { values: { gravity: 1 } } });
    await shared.api(sendCommand, { params, body: { name: "jam" } });
    const { stdout: token } = await shared.cli("token", "create", "--role", "viewer");
    await page.goto(`${shared.url}/config?game=${game}`);
    await page.getByLabel("Token or link").fill(token.trim());
    await press(page, "Sign in");
    await expect(field(page, "Values as JSON")).toHaveValue(/"gravity": 1/);
    await expect(field(page, "Values as JSON")).not.toBeEditable();
    await tab(page, "History");
    await expect(page.getByRole("tabpanel", { name: "History" })).toContainText("gravity: not set → 1");
    await expect(page.getByRole("button", { name: "Undo", disabled: false })).toHaveCount(0);
    await tab(page, "Commands");
    const commands = page.getByRole("tabpanel", { name: "Commands" });
    await expect(commands).toContainText("jam");
    await expect(commands.getByRole("button", { disabled: false })).toHaveCount(0);
  } finally {
    await shared.close();
  }
});

test("devices selected on the fleet wall are configured and commanded together", async ({ page }) => {
  await running.api(deviceLayer.put, { params: { game, device: "b" }, body: { values: { gravity: 2, sound: false } } });
  await page.goto(running.url);
  for (const device of ["a", "b"])
    await page
      .getByRole("listitem", { name: `${game}/${device}` })
      .getByRole("checkbox")
      .check();
  await press(page, "Configure");
  await expect(page.getByRole("dialog")).toContainText(/gravity ?differs by device/);
  await field(page, "gravity").fill("20");
  await press(page, "Send");
  await expect(page.getByRole("dialog")).toContainText("Applied: 2");
  expect(twins.map(({ config }) => `${config.gravity} ${config.sound}`)).toEqual(["20 true", "20 false"]);

  await page.getByRole("dialog").getByRole("button", { name: "Close" }).click();
  await press(page, "Command");
  await press(page, "jam…");
  await press(page, "Send to 2 devices");
  await expect
    .poll(async () =>
      (await running.api(listCommands, { query: { limit: 2 } }))
        .map(({ device, state }) => `${device} ${state}`)
        .sort(),
    )
    .toEqual(["a failed", "b failed"]);
});
