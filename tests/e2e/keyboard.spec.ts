import { expect, type Locator } from "@playwright/test";
import { connectAsync } from "mqtt";
import { startConsole } from "../support/console.ts";
import { sessionSender } from "../support/profiled-session.ts";
import { test } from "../support/saving-data.ts";

test.use({ viewport: { width: 900, height: 500 } });

test("the focus outlasts dialogs, busy buttons and deleted rows, stays in sight, and steps the timeline", async ({
  page,
}) => {
  const running = await startConsole();
  const client = await connectAsync(running.mqttUrl, { reconnectPeriod: 0 });
  try {
    for (const session of ["one", "two", "three"]) {
      const { send } = sessionSender(client, { game: "keys", device: "desk", session });
      for (const t of [0, 5000]) await send("watch", { t, values: { t } });
    }
    const button = (name: string, within: Pick<Locator, "getByRole"> = page) =>
      within.getByRole("button", { name, exact: true });
    const dialog = page.getByRole("dialog");

    await page.goto(`${running.url}/sessions`);
    const rows = page.locator("tbody tr");
    const more = button("More actions", rows.nth(1));
    await more.press("Enter");
    await page.getByRole("menuitem", { name: "Export" }).press("Enter");
    await button("Close", dialog).press("Escape");
    await expect(more).toBeFocused();

    await more.press("Enter");
    await page.getByRole("menuitem", { name: "Delete" }).press("Enter");
    await page.route("**/api/sessions/keys/**", (route) => route.fulfill({ status: 507, json: { error: "Full." } }), {
      times: 1,
    });
    await button("Delete", dialog).press("Enter");
    await expect(page.getByText("Full.")).toBeVisible();
    await expect(button("Delete", dialog)).toBeFocused();
    await button("Delete", dialog).press("Enter");
    await expect(rows).toHaveCount(2);
    await expect(rows.nth(1)).toBeFocused();

    await page.keyboard.press("Tab");
    await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    const axis = page.getByRole("slider", { name: "Timeline" });
    await axis.press("Home");
    await axis.press("ArrowRight");
    await expect(axis).toHaveAttribute("aria-valuenow", "1000");

    const properties = Object.fromEntries([..."abcdefghijkl"].map((name) => [name, { type: "string" }]));
    const { send } = sessionSender(client, { game: "keys", device: "desk", session: "four" });
    await send("manifest", { config: { type: "object", properties } });
    await page.getByRole("link", { name: "Config" }).press("Enter");
    await page.getByLabel("a", { exact: true }).fill("changed");
    await expect(page.getByText("Reaches 1 device")).toBeVisible();
    for (let i = 0; i < 11; i++) {
      await page.keyboard.press("Tab");
      const isCovered = await page.locator(":focus").evaluate((field) => {
        const { x, y, width, height } = field.getBoundingClientRect();
        return !field.contains(document.elementFromPoint(x + width / 2, y + height / 2));
      });
      expect(isCovered).toBe(false);
    }
  } finally {
    client.end(true);
    await running.close();
  }
});
