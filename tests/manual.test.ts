import { execFile } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { transformSync } from "esbuild";
import { afterAll, beforeAll, expect, test } from "vitest";
import { getTwin } from "../shared/api/devices.ts";
import { downReaders, isUpKind, readUp, upKinds } from "../shared/protocol/registry.ts";
import { runCli, scratchDir, startConsole } from "./support/console.ts";

const files = ["README.md", ...readdirSync("docs").flatMap((file) => (file.endsWith(".md") ? `docs/${file}` : []))];
const textOf = (file) => readFileSync(file, "utf8");
const blocksOf = (file, language) =>
  [...textOf(file).matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "gms"))].map(([, code]) => code);

/** The help of each command that does something, by its words. */
async function helpTree(words = []) {
  const { stdout } = await runCli([...words, "--help"]);
  const listed = /^Commands:\n((?: .*\n)+)/m.exec(stdout)?.[1] ?? "";
  const names = [...listed.matchAll(/^ {2}(\w+)/gm)].map(([, name]) => name).filter((name) => name !== "help");
  if (names.length === 0) return [[words.join(" "), stdout]];
  const below = [];
  for (const name of names) below.push(...(await helpTree([...words, name])));
  return below;
}

let helps;
let playtwin;

beforeAll(async () => {
  [helps, playtwin] = await Promise.all([helpTree(), startConsole()]);
});

afterAll(() => playtwin.close());

test("every command's help has an example", () => {
  expect(helps.length).toBeGreaterThan(20);
  expect(helps.filter(([command, help]) => !help.split("Examples:")[1]?.includes(`playtwin ${command}`))).toEqual([]);
});

test("every command line in the manual and in the help names a real command, and only its flags", () => {
  const shown = [
    ...files.flatMap((file) => blocksOf(file, "sh")),
    ...helps.map(([, help]) => help.split("Examples:")[1]),
  ];
  const lines = shown
    .join("\n")
    .replaceAll("\\\n", " ")
    .match(/(?<=(?:^|\s)playtwin )[^#|\n]+/gm);
  expect(lines.length).toBeGreaterThan(60);
  const wrong = lines.filter((line) => {
    const [, help] = helps.find(([command]) => `${line} `.startsWith(`${command} `)) ?? [];
    const flags = help?.split("Examples:")[0].match(/--[\w-]+/g);
    return !flags || line.match(/(?<= )--[\w-]+/g)?.some((flag) => !flags.includes(flag));
  });
  expect(wrong).toEqual([]);
});

test("every link and picture in the manual leads somewhere", () => {
  const anchorsOf = (file) =>
    textOf(file)
      .match(/(?<=^#+ ).*/gm)
      .map((title) =>
        title
          .toLowerCase()
          .replace(/[^\w -]/g, "")
          .replaceAll(" ", "-"),
      );
  const broken = files.flatMap((file) =>
    [...textOf(file).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(file), path) : file;
      return existsSync(target) && (!anchor || anchorsOf(target).includes(anchor)) ? [] : `${file} ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});

test("the protocol has an example of every kind, and the console reads each", () => {
  const examples = [...textOf("docs/protocol.md").matchAll(/^### (\w+)\n.*?```json\n(.*?)```/gms)];
  expect(examples.map(([, kind]) => kind).sort()).toEqual([...upKinds, ...Object.keys(downReaders)].sort());
  for (const [, kind, json] of examples) {
    expect(() => (isUpKind(kind) ? readUp(kind, JSON.parse(json)) : downReaders[kind](JSON.parse(json)))).not.toThrow();
  }
});

test.each(["README.md", "docs/sdk.md"])("the SDK snippets of %s run in a Three.js game", async (file) => {
  // What the snippets take from the reader's own game. An object's literal members, such as `commands`, do not run alone.
  const snippets = blocksOf(file, "ts").filter((code) => !/^\w+: /.test(code));
  const program = `import { Mesh, Scene, SphereGeometry } from "three";
    const scene = new Scene().add(new Mesh(new SphereGeometry(0.5)));
    const world = { setGravity: console.log };
    const [think, enemies] = [() => {}, []];
    ${snippets.join("\n").replace("ws://127.0.0.1:4800/mqtt", playtwin.wsUrl).replace("connect({", 'connect({ device: "desk",')}
    scene.updateMatrixWorld();
    scene.onAfterRender();
    await twin.close();
    console.log(twin.session);`;
  const { stdout, stderr } = await promisify(execFile)(
    process.execPath,
    ["--input-type=module", "--eval", transformSync(program, { loader: "ts" }).code],
    { env: { ...process.env, PLAYTWIN_SDK_DIR: scratchDir() } },
  );
  const twin = await playtwin.api(getTwin, { params: { game: "my-game", device: "desk" } });
  expect([stdout, stderr]).toEqual([`9.8\n${twin.session}\n`, ""]);
  expect(twin.scene.shapes).toMatchObject([{ type: "sphere", radius: 0.5 }]);
  expect(twin.manifest.config.properties.gravity.maximum).toBe(30);
});
