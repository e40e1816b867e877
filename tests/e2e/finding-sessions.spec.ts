import { expect } from "@playwright/test";
import { deleteSession, getSession, labelSession } from "../../shared/api/sessions.ts";
import { startConsole, type TestConsole } from "../support/console.ts";
import { PlainDevice } from "../support/plain-device.ts";
import { test } from "../support/saving-data.ts";

const game = "racer";
let server: TestConsole;

async function record(device: string, session: string, cell: number, tags?: string[]): Promise<void> {
  const plain = new PlainDevice({ game, device, tags, build: "1.4.2" });
  plain.session = session;
  await plain.connect(server.mqttUrl);
  await plain.send("board", { cols: 1, cells: [cell] });
  await plain.send("profile", { frames: [{ ms: 16 }] });
  await plain.leave();
}

test.beforeAll(async () => {
  server = await startConsole();
  await record("lobby-1", "monday", 2, ["hall-east"]);
  await record("cellar", "tuesday", 2);
  await server.api(labelSession, {
    params: { game, device: "lobby-1", session: "monday" },
    body: { name: "Boss hitch" },
  });
});
test.afterAll(() => server.close());

test("a device whose latest session is deleted shows the one before, and then says that it has none", async ({
  page,
}) => {
  const remove = (session: string) => server.api(deleteSession, { params: { game, device: "desk", session } });
  const cell = page.getByRole("grid", { name: "Board" }).getByRole("gridcell");
  await record("desk", "first", 4);
  await record("desk", "second", 8);
  await page.goto(`${server.url}/devices/${game}/desk`);
  await expect(cell).toHaveText("8");
  await remove("second");
  await expect(cell).toHaveText("4");
  await page.goto(`${server.url}/sessions/${game}/desk/second`);
  await page.getByRole("link", { name: "Open the device's latest session" }).click();
  await expect(cell).toHaveText("4");
  await remove("first");
  await page.goto(`${server.url}/devices/${game}/desk`);
  await expect(page.getByText("None of its sessions is in the recording")).toBeVisible();
});

test("naming a session keeps another operator's note, and shows their change of the same field", async ({ page }) => {
  const params = { game, device: "cellar", session: "tuesday" };
  await page.goto(`${server.url}/sessions?device=cellar`);
  await page.getByRole("button", { name: "More actions" }).click();
  await page.getByRole("menuitem", { name: "Name and note" }).click();
  await page.getByLabel("Name", { exact: true }).fill("Mine");
  await server.api(labelSession, { params, body: { name: "Theirs", note: "Seen twice" } });
  await expect(page.getByRole("alert")).toContainText("changed the name while you were editing, to: Theirs");
  const request = page.waitForRequest((one) => one.method() === "PATCH");
  await page.getByRole("button", { name: "Replace theirs" }).click();
  expect((await request).postDataJSON()).toEqual({ name: "Mine" });
  await expect.poll(() => server.api(getSession, { params })).toMatchObject({ name: "Mine", note: "Seen twice" });
});

test("Sessions and Compare find a session by the same words, from any of its fields", async ({ page }) => {
  const { startedAt } = await server.api(getSession, { params: { game, device: "lobby-1", session: "monday" } });
  const day = new Date(startedAt).toLocaleDateString("sv");
  const searches = ["hitch BOSS", "racer / lobby", "east 1.4", `${day} lobby`];
  const rows = page.getByRole("row").filter({ hasText: game });
  for (const search of searches) {
    await page.goto(`${server.url}/sessions?${new URLSearchParams({ search })}`);
    await expect(rows).toHaveText([/Boss hitch/]);
  }
  await page.goto(`${server.url}/sessions`);
  await page.getByRole("search").getByLabel("Device", { exact: true }).fill("lob");
  await expect(page.getByText("Nothing matches in full")).toBeVisible();
  await expect(rows).toHaveText([/Boss hitch/]);
  await expect(page.getByRole("option", { name: "lobby-1" })).toBeVisible();

  await page.goto(`${server.url}/compare?game=${game}`);
  await page.getByRole("radiogroup", { name: "Baseline by" }).getByText("Sessions").click();
  const options = page.getByRole("listbox").getByRole("option");
  for (const search of searches) {
    await page.getByPlaceholder("Add a session").fill("no such words");
    await expect(page.getByText("No profiled session matches")).toBeVisible();
    await page.getByPlaceholder("Add a session").fill(search);
    await expect(options).toHaveText([/^Boss hitch · lobby-1\/monday/]);
  }
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(/a=session.*lobby-1.*monday/);
});
