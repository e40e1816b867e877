import { createServer } from "node:http";
import { expect } from "@playwright/test";
import { getFindings } from "../../shared/api/profiles.ts";
import { startConsole } from "../support/console.ts";
import { recordedSession } from "../support/recorded.ts";
import { test } from "../support/saving-data.ts";

/** Its loop runs before `connect`, and it has no zones. It ends a few frames after its hitch. */
const GAME = `function findPath() {
  for (const end = performance.now() + 900; performance.now() < end; );
}
let [frame, hitchT, isTold] = [0];
function loop() {
  if (frame < 45 || !isTold) requestAnimationFrame(loop);
  else document.title = "Done";
  if (++frame !== 30) return;
  hitchT = twin.now() + 450;
  findPath();
}
new PerformanceObserver((list) => {
  isTold ||= hitchT && list.getEntries().some(({ scripts }) => scripts.some(({ duration }) => duration >= 899));
}).observe({ type: "long-animation-frame" });
requestAnimationFrame(loop);
const twin = Playtwin.connect({ url, game: "hitchy", device: "desk", storage: false, profileBatchMs: 60000 });`;

let playtwin;
let site;

test.beforeAll(async () => {
  playtwin = await startConsole();
  site = createServer(({ url }, response) => {
    if (url === "/allowed") response.setHeader("document-policy", "js-profiling");
    const page = `<!doctype html><script src="${playtwin.url}/sdk/playtwin.js"></script>
      <script>const url = "${playtwin.wsUrl}"</script><script src="/game.js?key=secret"></script>`;
    response.end(url.startsWith("/game.js") ? GAME : page);
  }).listen(0, "127.0.0.1");
});

test.afterAll(async () => {
  site.close().closeAllConnections();
  await playtwin.close();
});

async function play(page, path) {
  const origin = `http://127.0.0.1:${site.address().port}`;
  await page.goto(origin + path);
  await expect(page).toHaveTitle("Done");
  const [session, hitchT] = await page.evaluate("twin.close().then(() => [twin.session, hitchT])");
  const params = { game: "hitchy", device: "desk", session };
  const { findings } = await playtwin.api(getFindings, { params });
  const hitch = findings.find(({ kind, t, endT }) => kind === "hitch" && t < hitchT && hitchT < endT);
  await page.goto(`${playtwin.url}/sessions/hitchy/desk/${session}?t=${hitch.t}&panel=profiler&profiler=timeline`);
  return { params, hitch, file: `${origin}/game.js` };
}

test("with the header, a hitch is traced to its function in Findings, the flame chart and a trace", async ({
  page,
}) => {
  const { params, hitch, file } = await play(page, "/allowed");
  expect(hitch.detail).toMatch(/stack samples are in findPath \(game.js:1:18\), called from loop/);
  expect(hitch.stack[0]).toEqual({ name: "findPath", file, line: 1, column: 18 });
  await expect(page.getByRole("img", { name: /Flame chart of the threads Stack samples/ })).toBeVisible();
  await expect(page.getByText("Document-Policy")).toHaveCount(0);

  const { timeline } = await recordedSession(playtwin, params);
  const batch = timeline.latestAt("profile", hitch.t).value;
  expect(batch.cpuMs[batch.t.indexOf(hitch.t)]).toBeGreaterThanOrEqual(899);
  const trace = await (await fetch(`${playtwin.url}/api/sessions/hitchy/desk/${params.session}/profile/trace`)).json();
  expect(trace.traceEvents).toContainEqual(
    expect.objectContaining({ name: "findPath (game.js:1:18)", args: expect.objectContaining({ file, line: 1 }) }),
  );
  const { headers } = await fetch(`${playtwin.url}/play/2048/`);
  expect(headers.get("document-policy")).toBe("js-profiling");
});

test("without it, the hitch is traced to its callback, and the Profiler tab names the header", async ({ page }) => {
  const { hitch, file } = await play(page, "/");
  expect(hitch.stack).toEqual([{ name: "loop", file, offset: GAME.indexOf("() {\n  if (frame < 45") }]);
  await expect(page.getByRole("note")).toContainText("Document-Policy: js-profiling");
  await expect(page.getByRole("img", { name: /Flame chart of the threads Long callbacks/ })).toBeVisible();
});
