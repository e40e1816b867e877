import { randomBytes } from "node:crypto";
import { statSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { all, TestStore, telemetry } from "../../tests/support/store.ts";
import { DATABASE_FILE } from "./worker-protocol.ts";

async function opened(limits = {}) {
  const rig = await new TestStore().open(limits);
  onTestFinished(() => rig.close());
  return rig;
}

const keyOf = (n: number) => ({ game: "kart", device: `d${n}`, session: "s" });
const NEWEST = { sort: "startedAt", order: "desc", offset: 0 } as const;

test("a fleet's larger generations keep the store to its cap, with each device's newest messages whole", async () => {
  const [maxStoreBytes, devices, rounds] = [24_000_000, 40, 250];
  const rig = await opened({ maxStoreBytes });
  const folderBytes = () =>
    ["", "-wal"].reduce((sum, end) => sum + statSync(join(rig.dataDir, DATABASE_FILE + end)).size, 0);
  let [peakBytes, largestBytes] = [0, 0];
  for (let seq = 0; seq < rounds; seq++) {
    const event = () => ({ seq, t: seq, name: "saved", data: randomBytes(3000).toString("base64") });
    await rig.fill(
      Array.from({ length: devices }, (_, n) => telemetry(keyOf(n), "event", event())),
      devices,
    );
    peakBytes = Math.max(peakBytes, folderBytes());
    if (seq < rounds / 4) largestBytes = Math.max(largestBytes, rig.store.compactingBytes);
  }
  await rig.compact();
  const seqs = (await all(rig.store.window(keyOf(7), {}))).map(({ t }) => t);
  expect(seqs).toEqual(Array.from(seqs, (_, i) => rounds - seqs.length + i));
  expect(seqs.length).toBeGreaterThan(50);
  expect(seqs.length).toBeLessThan(rounds);
  // In such a flood, two generations of the usual size and the log may come on top of the cap.
  expect(peakBytes).toBeLessThan(1.15 * maxStoreBytes);
  expect(largestBytes).toBeGreaterThan((2 * maxStoreBytes) / 32);
});

test("a session that goes on through several generations is listed by all of them, also after a restart", async () => {
  const rig = await opened();
  const errors = (n: number, from: number, count: number) =>
    Array.from({ length: count }, (_, i) =>
      telemetry(keyOf(n), "event", { seq: from + i, t: from + i, name: "e", level: "error" }),
    );
  const byErrors = async () =>
    (await rig.store.sessions({ ...NEWEST, sort: "errors" })).map(({ device, errors }) => [device, errors]);
  await rig.fill([...errors(0, 0, 1), ...errors(1, 0, 5)]);
  await rig.compact();
  // The large message fills its generation, so the session is in the next one while that is compacted.
  await rig.fill([...errors(0, 1, 9), telemetry(keyOf(2), "event", { name: "e", data: "x".repeat(5_000_000) })]);
  await rig.fill(errors(0, 10, 1));
  const expected = [
    ["d0", 11],
    ["d1", 5],
    ["d2", 0],
  ];
  expect(await byErrors()).toEqual(expected);
  await rig.open();
  expect(await byErrors()).toEqual(expected);
  await rig.compact();
  await rig.open();
  expect(await byErrors()).toEqual(expected);
});
