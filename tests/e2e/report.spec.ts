import { expect } from "@playwright/test";
import { lacks } from "../../scripts/programs.ts";
import { getSession } from "../../shared/api/sessions.ts";
import { serveCanvasGame } from "../support/canvas-game.ts";
import { startConsole } from "../support/console.ts";
import { startProxy } from "../support/proxy.ts";
import { test } from "../support/saving-data.ts";

test.skip(lacks("chromium"));
test.use({ viewport: { width: 800, height: 450 }, hasTouch: true });

const NOTE = "<img src=x onerror=alert(1)> wasd & =1+1";

test("a tester reports by key and by touch, offline too, and the link and the Sessions page open that moment", async ({
  page,
  context,
}) => {
  const playtwin = await startConsole();
  const [site, proxy] = await Promise.all([serveCanvasGame(playtwin.url), startProxy(playtwin.wsUrl)]);
  const box = page.frameLocator('iframe[title="Report a bug"]');
  try {
    // As Unity does: before the SDK, and before any element.
    await page.addInitScript(`heard = [];
      if (window === top) for (const type of ["keydown", "keyup", "click"])
        addEventListener(type, ({ code }) => heard.push(type + " " + code), type !== "click")`);
    const report = { key: "F8", button: true };
    const options = { url: proxy.url, dashboardUrl: playtwin.url, game: "g", device: "d", report, reconnectMs: 100 };
    await page.goto(site.pageOf("2d", { ...options, autoProfile: false }));
    await page.evaluate("twin.board({ cols: 1, cells: ['before'] }), twin.flush()");
    const key = { game: "g", device: "d", session: await page.evaluate("twin.session") };
    const knownT = await page.evaluate("twin.now()");
    proxy.set({ outage: "refuse" });
    await page.waitForFunction(`twin.connection.state === "offline" && twin.now() > ${knownT} + 1200`);
    await page.evaluate("twin.board({ cols: 1, cells: ['wrong'] })");

    await page.keyboard.down("ArrowUp");
    await page.keyboard.press("F8");
    await expect(box.getByLabel("What went wrong?")).toBeFocused();
    await page.evaluate("twin.board({ cols: 1, cells: ['typing'] })");
    await page.keyboard.up("ArrowUp");
    await page.keyboard.type(NOTE);
    await page.screenshot({ path: test.info().outputPath("box.png") });
    await page.keyboard.press("Enter");
    const link = await box.getByLabel("will work once the game is online").inputValue();
    await page.keyboard.press("Escape");
    await expect(page.getByRole("dialog")).toHaveCount(0);
    await page.keyboard.down("w");
    const heard = (await page.evaluate("heard")).filter((text) => !/F8|keyup Escape/.test(text));
    expect(heard).toEqual(["keydown ArrowUp", "keyup ArrowUp", "keydown KeyW"]);

    const dashboard = await context.newPage();
    await dashboard.goto(link);
    await expect(dashboard.getByText("Waiting for the device to send")).toBeVisible();
    proxy.set({});
    await expect(dashboard.getByRole("button", { name: "Bug report" })).toContainText(NOTE);
    await expect(dashboard.getByRole("gridcell")).toHaveText("wrong");
    await expect(dashboard).toHaveURL(link);
    await dashboard.screenshot({ path: test.info().outputPath("moment.png") });

    await page.bringToFront();
    await page.getByRole("button", { name: "Report a bug" }).tap();
    await box.getByRole("button", { name: "Cancel" }).tap();
    await page.getByRole("button", { name: "Report a bug" }).tap();
    await box.getByRole("button", { name: "Send" }).tap();
    await box.getByRole("button", { name: "Copy link" }).tap();
    await expect(box.getByText("The link is copied.")).toBeVisible();
    await box.getByRole("button", { name: "Close" }).tap();
    expect(await page.evaluate("twin.report({ note: 'by code' })")).toContain(`${playtwin.url}/sessions/g/d/`);
    expect(await page.evaluate("twin.flush().then(() => [problems, heard.join().includes('click')])")).toEqual([
      [],
      false,
    ]);
    const { reports } = await playtwin.api(getSession, { params: key });
    expect(reports.map(({ note }) => note)).toEqual([NOTE, "", "by code"]);

    await dashboard.bringToFront();
    await dashboard.goto(`${playtwin.url}/sessions?reported=true&search=wasd`);
    await dashboard.getByRole("button", { name: "3 reports" }).click();
    await dashboard.screenshot({ path: test.info().outputPath("sessions.png"), animations: "disabled" });
    await dashboard.getByRole("menuitem", { name: NOTE }).click();
    await expect(dashboard).toHaveURL(link);
  } finally {
    await Promise.all([playtwin.close(), proxy.close(), site.close()]);
  }
});
