import { expect, test } from "vitest";
import { runCli } from "./support/console.ts";

/** The help of a command and of every command under it, by its words. */
async function helpTree(words = []) {
  const { stdout } = await runCli([...words, "--help"]);
  const listed = /^Commands:\n((?: .*\n)+)/m.exec(stdout)?.[1] ?? "";
  const names = [...listed.matchAll(/^ {2}(\w+)/gm)].map(([, name]) => name).filter((name) => name !== "help");
  const below = [];
  for (const name of names) below.push(...(await helpTree([...words, name])));
  return [{ command: words.join(" "), help: stdout, isLeaf: names.length === 0 }, ...below];
}

test("every command's help has an example that uses only flags which it has", async () => {
  const leaves = (await helpTree()).filter(({ isLeaf }) => isLeaf);
  expect(leaves.length).toBeGreaterThan(20);
  for (const { command, help } of leaves) {
    const [options, examples = ""] = help.split("Examples:");
    expect(examples).toContain(`playtwin ${command}`);
    const unknown = (examples.match(/ --[\w-]+/g) ?? []).filter((flag) => !options.includes(flag));
    expect([command, ...unknown]).toEqual([command]);
  }
});
