import { readFileSync } from "node:fs";
import { join } from "node:path";
import { runInNewContext } from "node:vm";
import { generate } from "mqtt-packet";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { CSHARP_DIR } from "../../scripts/dotnet.ts";
import { importedPaths, metaPathOf } from "../../scripts/unity-meta.ts";
import { startConsole } from "../support/console.ts";

const read = (path) => readFileSync(join(CSHARP_DIR, path), "utf8");

test("each file and folder of the Unity package has a .meta with a GUID of its own", () => {
  const paths = importedPaths(CSHARP_DIR);
  const metas = paths.filter((path) => path.endsWith(".meta"));
  const needed = paths.filter((path) => !path.endsWith(".meta")).map(metaPathOf);
  expect(needed).toContain("Unity/PlaytwinClient.cs.meta");
  expect(metas.sort(), "npm run unity-meta mends this").toEqual(needed.sort());
  const guids = metas.flatMap((path) => read(path).match(/(?<=^guid: )[0-9a-f]{32}$/m) ?? []);
  expect(new Set(guids).size).toBe(metas.length);
  // Every scene that holds the component holds this.
  expect(read("Unity/PlaytwinClient.cs.meta")).toContain("guid: d4cfac556a248b39dc01703e1199e782");
});

test("the Unity and NuGet packages, the lock file and the changelog state the version of package.json", () => {
  const versionOf = (text) => JSON.parse(text).version;
  const stated = [
    versionOf(read("package.json")),
    read("Playtwin.csproj").match(/<Version>(.*)<\/Version>/)[1],
    versionOf(readFileSync("package-lock.json", "utf8")),
    readFileSync("CHANGELOG.md", "utf8").match(/^## (\d\S*)/m)[1],
  ];
  expect(stated).toEqual(Array(4).fill(versionOf(readFileSync("package.json", "utf8"))));
});

test("the web build's plug-in carries MQTT to a console and back, and has each function that C# imports", async () => {
  const playtwin = await startConsole();
  onTestFinished(() => playtwin.close());
  // What Emscripten gives a plug-in. A string stands for its own address.
  const page = { WebSocket, console: { warn() {} }, HEAPU8: new Uint8Array(256), UTF8ToString: String };
  const emscripten = { LibraryManager: { library: {} }, mergeInto: Object.assign, autoAddDeps() {} };
  const globals = { ...page, ...emscripten };
  runInNewContext(read("Unity/BrowserSocket.jslib"), globals);
  const { $playtwin, ...calls } = emscripten.LibraryManager.library as Record<string, (...args) => number>;
  Object.assign(globals, { playtwin: $playtwin });
  expect(Object.keys(calls)).toEqual(read("Unity/BrowserSocket.cs").match(/(?<=extern \w+ )\w+/g));

  expect(calls.PlaytwinState(calls.PlaytwinOpen("mqtt://127.0.0.1"))).toBe(2);
  const id = calls.PlaytwinOpen(playtwin.wsUrl);
  expect(calls.PlaytwinState(id)).toBe(0);
  await expect.poll(() => calls.PlaytwinState(id)).toBe(1);
  const connect = generate({ cmd: "connect", clientId: "web" });
  page.HEAPU8.set(connect, 16);
  calls.PlaytwinSend(id, 16, connect.length);
  await expect.poll(() => calls.PlaytwinReceive(id, 200, 3)).toBe(3);
  expect([calls.PlaytwinReceive(id, 203, 9), calls.PlaytwinReceive(id, 204, 9)]).toEqual([1, 0]);
  expect([...page.HEAPU8.subarray(200, 204)]).toEqual([0x20, 2, 0, 0]);
  calls.PlaytwinClose(id);
  expect(calls.PlaytwinState(id)).toBe(2);
});
