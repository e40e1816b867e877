import { expect } from "@playwright/test";
import mqtt from "mqtt";
import { startConsole } from "../support/console.ts";
import { test } from "../support/saving-data.ts";
import { visit } from "../support/visitors.ts";

test("Fleet pages through past devices, and its search finds one that is on no page shown", async ({ page }) => {
  const server = await startConsole();
  try {
    const client = await mqtt.connectAsync(server.mqttUrl);
    await visit(client, 0, 1);
    await visit(client, 1, 620);
    await client.endAsync();
    await page.goto(server.url);
    const cards = page.getByRole("list", { name: "Devices" });
    await expect(page.getByText("620 devices")).toBeVisible();
    await page.getByRole("button", { name: "Earlier" }).click();
    await expect(cards.getByText("v0", { exact: true })).toBeVisible();
    await expect(page.getByRole("button", { name: "Earlier" })).toBeDisabled();
    await page.getByRole("button", { name: "Latest" }).click();
    await expect(cards.getByText("v0", { exact: true })).toBeHidden();
    await page.getByLabel("Filter the devices").fill("v0");
    await expect(cards.getByRole("listitem")).toHaveCount(1);
  } finally {
    await server.close();
  }
});
