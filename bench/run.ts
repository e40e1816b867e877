// Runs every benchmark in turn, or those whose name begins with an argument: npm run bench -- broker mirror
import { readdirSync } from "node:fs";
import { cpus, totalmem } from "node:os";
import type { Benchmark, Figure } from "./benchmark.ts";

const SUFFIX = ".bench.ts";
const digits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

function print({ name, value, unit, atLeast, atMost }: Figure): void {
  const met = value >= (atLeast ?? -Infinity) && value <= (atMost ?? Infinity);
  const goal = atLeast === undefined ? atMost !== undefined && `at most ${atMost}` : `at least ${atLeast}`;
  const verdict = goal ? `${goal}: ${met ? "met" : "MISSED"}` : "";
  console.log(`  ${name.padEnd(76)} ${digits.format(value).padStart(9)} ${unit.padEnd(10)} ${verdict}`.trimEnd());
}

const all = readdirSync(new URL(".", import.meta.url)).flatMap((file) =>
  file.endsWith(SUFFIX) ? file.slice(0, -SUFFIX.length) : [],
);
const wanted = process.argv.slice(2);
const names = all.filter((name) => wanted.length === 0 || wanted.some((start) => name.startsWith(start)));
if (names.length === 0) throw new Error(`No such benchmark. Choose from ${all.join(", ")}.`);

console.log(`${cpus().length} x ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}`);
for (const name of names) {
  console.log(`\n${name}`);
  const { default: benchmark }: { default: Benchmark } = await import(`./${name}${SUFFIX}`);
  await benchmark(print);
}
