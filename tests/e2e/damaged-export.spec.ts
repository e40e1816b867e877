import { expect } from "@playwright/test";
import { startConsole } from "../support/console.ts";
import { test } from "../support/saving-data.ts";
import { runSql, TestStore, telemetry } from "../support/store.ts";

test("an export from a damaged store saves what is left, and says what it lacks", async ({ page }) => {
  const key = { game: "g", device: "d", session: "s" };
  const closed = await new TestStore().open();
  await closed.fill([
    telemetry(key, "board", { t: 0, cols: 1, cells: [2] }),
    ...[0, 1].map((seq) => telemetry(key, "event", { seq, t: 1000 * seq, name: "won" })),
  ]);
  await closed.compact();
  await closed.store.close();
  await runSql(
    closed.dataDir,
    "UPDATE chunkData SET data = x'02' WHERE id = (SELECT id FROM chunks WHERE kind = 'event')",
  );
  const server = await startConsole({ dataDir: closed.dataDir });
  try {
    await page.goto(`${server.url}/sessions/g/d/s`);
    await page.getByRole("button", { name: "Export" }).click();
    await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name: "Download" }).click()]);
    const status = page.getByRole("dialog").getByRole("status");
    await expect(status).toContainText("Exported 1 message");
    await expect(status).toContainText("not whole. Damage to the store has taken 2 event messages of session g/d/s");
  } finally {
    await server.close();
    await closed.close();
  }
});
