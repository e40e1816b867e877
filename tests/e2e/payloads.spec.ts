import AxeBuilder from "@axe-core/playwright";
import { encode } from "@msgpack/msgpack";
import { expect, type Page } from "@playwright/test";
import { connectAsync, type MqttClient } from "mqtt";
import { png } from "../support/art.ts";
import { startConsole, type TestConsole } from "../support/console.ts";
import { test } from "../support/saving-data.ts";

let running: TestConsole;
let client: MqttClient;

const send = (topic: string, payload: Uint8Array) => client.publishAsync(topic, Buffer.from(payload), { qos: 1 });
const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
const content = (page: Page) => page.getByRole("region", { name: "Content" });
const expectAccessible = async (page: Page, selector: string) =>
  expect((await new AxeBuilder({ page }).include(selector).analyze()).violations).toEqual([]);

test.beforeAll(async () => {
  running = await startConsole();
  client = await connectAsync(running.mqttUrl, { protocolVersion: 5 });
});

test.afterAll(async () => {
  await client.endAsync(true);
  await running.close();
});

test("with its .proto files, a topic's bytes become values that are compared and charted", async ({ page }) => {
  const choose = (name: string, buffer: Buffer) =>
    page.getByLabel(".proto files", { exact: true }).setInputFiles({ name, mimeType: "text/plain", buffer });
  for (const x of [0x81, 0x82]) await send("kart/1", Uint8Array.of(0x0a, 3, 8, x, 1));
  await page.goto(`${running.url}/topics?topic=kart/1`);
  await expect(content(page)).toContainText("0a 03 08 82 01");
  await button(page, "Set its format").click();
  await page.getByLabel("Topics that match").fill("kart/+");
  await choose("kart.proto", Buffer.from('syntax = "proto3"; import "lib/vec.proto"; message Kart { Vec at = 1; }'));
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("Add lib/vec.proto");
  await choose("vec.proto", Buffer.from('\ufeffsyntax = "proto3";\r\nmessage Vec { int32 x = 1; }', "utf16le"));
  await expect(page.getByLabel("Message type")).toHaveValue("Kart");
  await expectAccessible(page, ".mantine-Modal-body");
  await button(page, "Save").click();

  await expect(page.getByRole("note")).toContainText("Protobuf Kart, as set for kart/+");
  await expect(page.getByRole("option").first()).toContainText('{"at":{"x":130}}');
  await page.getByLabel("Changes").check();
  await expect(content(page).locator("[data-change]")).toHaveText(['    "x": 129', '    "x": 130']);
  await button(page, "130").click();
  await expect(page.getByText(/^2 values/)).toBeVisible();

  await button(page, "Payload formats").click();
  await button(page, "Delete kart/+").click();
  await expect(content(page)).toContainText("0a 03 08 82 01");
  await button(page, "Undo").click();
  await expect(content(page)).toContainText('"x": 130');
  await page.keyboard.press("Escape");
  await send("kart/1", Uint8Array.of(0x0a, 9, 65));
  await expect(page.getByRole("note")).toContainText("it ends inside a field. Shown as hex.");
  await expect(content(page)).toContainText("0a 09 41");
});

test("an image is drawn, one that is cut off is hex, and a guess says that it is one", async ({ page }) => {
  await send("camera", png(12));
  await page.goto(`${running.url}/topics?topic=camera`);
  await expect(content(page)).toContainText("12 × 12 pixels");
  await send("camera", png(12).subarray(0, 40));
  await expect(page.getByRole("note")).toContainText("it is cut off after 40 bytes");
  await expect(content(page)).toContainText("89 50 4e 47");
  await send("camera", encode({ battery: 3.7 }));
  await expect(page.getByRole("note")).toContainText("MessagePack, as guessed from its bytes");
});

test("properties are published from a preset, reach a subscriber, and are shown", async ({ page }) => {
  await client.subscribeAsync("ask");
  const received = new Promise((resolve) => client.once("message", (_, __, packet) => resolve(packet.properties)));
  await page.goto(`${running.url}/topics?topic=ask`);
  await button(page, "Publish").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Payload", { exact: true }).fill("83 01 02 03");
  await dialog.getByText("Hex", { exact: true }).click();
  for (const name of ["Properties", "Correlation in hex"]) await dialog.getByLabel(name, { exact: true }).check();
  await button(page, "Add a user property").click();
  const fields = {
    "Content type": "application/cbor",
    "Response topic": "answers/#",
    "Correlation data": "ff00",
    "Name of user property 1": "<b>by</b>",
    "Value of user property 1": "ada",
    "Preset name": "Ask",
  };
  for (const [label, text] of Object.entries(fields)) await dialog.getByLabel(label, { exact: true }).fill(text);
  await expect(button(page, "Save")).toBeDisabled();
  await dialog.getByLabel("Response topic").fill("answers/1");
  await button(page, "Save").click();
  await expect(button(page, "Update")).toBeVisible();
  await page.reload();
  await button(page, "Publish").click();
  await dialog.getByLabel("Preset", { exact: true }).selectOption("Ask");
  await dialog.getByRole("button", { name: "Publish" }).click();
  expect(await received).toMatchObject({ correlationData: Buffer.of(255, 0), userProperties: { "<b>by</b>": "ada" } });
  await page.keyboard.press("Escape");
  const properties = page.getByRole("region", { name: "Properties" });
  await expect(properties.getByRole("definition")).toHaveText(["application/cbor", "answers/1", "ff 00", "ada"]);
  await expect(properties).toContainText("<b>by</b>");
  await expect(page.getByRole("note")).toContainText("CBOR, by its content type");
  await expectAccessible(page, "[aria-label=Payload]");
});
