import AxeBuilder from "@axe-core/playwright";
import { expect } from "@playwright/test";
import { startConsole } from "../support/console.ts";
import { PlainDevice } from "../support/plain-device.ts";
import { test } from "../support/saving-data.ts";
import { startWebhook } from "../support/webhook.ts";

test("a rule is made, tested and silenced by keyboard, and its alert leads to the session", async ({ page }) => {
  const [server, hook] = await Promise.all([startConsole(), startWebhook()]);
  const device = await new PlainDevice({ game: "kiosk", device: "lobby" }).connect(server.mqttUrl);
  const press = (name: string) => page.getByRole("button", { name, exact: true }).press("Enter");
  try {
    await page.goto(`${server.url}/alerts`);
    await press("New rule");
    await page.getByLabel("Name").fill("config");
    await page.getByLabel("When", { exact: true }).selectOption("configRejected");
    await page.getByLabel("Webhook").fill(` ${hook.url}/hook `);
    await press("Save");
    await expect(page.getByText("Name the game")).toBeVisible();
    await page.getByRole("combobox", { name: "Game" }).fill("kiosk");
    await press("Save");
    await expect(page.getByRole("button", { name: "New rule" })).toBeFocused();

    await press("Test");
    await expect(page.getByText("The webhook took the test")).toBeVisible();
    await device.send("reported", { status: "rejected", error: "<b>too loud</b>" });
    await expect(page.getByText('rejects its config: "<b>too loud</b>"')).toBeVisible();
    await press("History");
    await expect(page.getByRole("list", { name: "History of config" }).getByText("Delivered")).toHaveCount(2, {
      timeout: 30_000,
    });
    expect(hook.taken("/hook").map(({ test, devices }) => test ?? devices)).toEqual([true, ["lobby"]]);
    await press("Silence");
    await page.getByRole("menuitem", { name: "For 1 hour" }).press("Enter");
    await expect(page.getByText("Silenced until")).toBeVisible();

    await page.setViewportSize({ width: 360, height: 640 });
    const rules = page.getByRole("list", { name: "Rules" });
    expect(await rules.evaluate((list) => list.scrollWidth - list.clientWidth)).toBe(0);
    expect((await new AxeBuilder({ page }).include("main").analyze()).violations).toEqual([]);
    await expect(rules.getByRole("link", { name: "lobby" }).first()).toHaveAttribute(
      "href",
      /^\/sessions\/kiosk\/lobby\/s1\?t=/,
    );
  } finally {
    await device.drop();
    await server.close();
    hook.close();
  }
});
