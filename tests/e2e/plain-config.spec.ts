import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { expect } from "@playwright/test";
import { startConsole } from "../support/console.ts";
import { test } from "../support/saving-data.ts";

test("a script tag's plain defaults become a form, even in a blob: frame", async ({ page, context }) => {
  const site = createServer((_, response) => response.end("<!doctype html><body>")).listen(0, "127.0.0.1");
  const playtwin = await startConsole();
  try {
    const game = await context.newPage();
    await game.goto(`http://127.0.0.1:${site.address().port}/`);
    const script = `${readFileSync("dist/sdk/playtwin.js", "utf8")}
      Playtwin.connect({
        url: "${playtwin.wsUrl}", game: "plain",
        config: { gravity: 9.8, god: false, sun: { tint: "#ffcc00" } },
        onConfig: (config) => (parent.document.title = JSON.stringify(config)),
      });`;
    await game.evaluate((text) => {
      const blob = (part, type) => URL.createObjectURL(new Blob([part], { type: `${type};charset=utf-8` }));
      const src = blob(`<script src="${blob(text, "text/javascript")}"></script>`, "text/html");
      document.body.append(Object.assign(document.createElement("iframe"), { src }));
    }, script);
    await expect(game).toHaveTitle('{"gravity":9.8,"god":false,"sun":{"tint":"#ffcc00"}}');

    await page.goto(`${playtwin.url}/config?game=plain`);
    await page.getByLabel("gravity", { exact: true }).fill("1.6");
    await page.getByRole("switch", { name: "god" }).press("Space");
    await page.getByLabel("tint colour").fill("#00ff00");
    await page.getByRole("button", { name: "Send", exact: true }).click();
    await expect(game).toHaveTitle('{"gravity":1.6,"god":true,"sun":{"tint":"#00ff00"}}');
  } finally {
    site.close().closeAllConnections();
    await playtwin.close();
  }
});
