import { expect } from "@playwright/test";
import { connect } from "playtwin/sdk";
import { lacks } from "../../scripts/programs.ts";
import { getTwin } from "../../shared/api/devices.ts";
import { startConsole } from "../support/console.ts";
import { test } from "../support/saving-data.ts";

test.skip(lacks("chromium"));

test("a game is switched on Fleet, whose wall watches nothing, and its page brings the seconds before", async ({
  page,
}) => {
  const playtwin = await startConsole();
  const params = { game: "kart", device: "desk" };
  let t = 0;
  const twin = connect({ ...params, url: playtwin.mqttUrl, storage: false, now: () => t });
  const play = (untilT) => {
    for (; t < untilT; t += 20)
      twin.physics({ bodies: [1, 2].map((id) => ({ id, position: { x: t / 1000, y: id } })) });
    return twin.flush();
  };
  try {
    await play(1000);
    await page.goto(playtwin.url);
    await page.getByRole("button", { name: "Detail" }).click();
    await page.getByRole("radiogroup", { name: "Detail of kart" }).getByText("On demand").click();
    await page.keyboard.press("Escape");
    await expect(page.getByText("Detail on demand")).toBeVisible();
    await play(40_000);
    expect(await playtwin.api(getTwin, { params })).toMatchObject({ holding: true });

    await page.getByRole("link", { name: "desk" }).click();
    await expect(page.getByText("2 bodies")).toBeVisible();
    await page.goto(`${playtwin.url}/sessions/kart/desk/${twin.session}?t=10000`);
    await expect(page.getByText("Not sent: detail is on demand, and no one watched")).toBeVisible();
    await expect(page.getByText("2 bodies")).toBeHidden();
    await page.goto(playtwin.url);
    await expect(page.getByText("Detail on demand")).toBeVisible();
  } finally {
    await twin.close({ timeoutMs: 0 });
    await playtwin.close();
  }
});
