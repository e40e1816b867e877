import { expect, test } from "vitest";
import { PictureStream } from "./picture-stream.ts";

const pixelsOf = (n, width = 1) => ({
  width,
  height: 1,
  data: new Uint8ClampedArray(new Uint32Array(width).fill(n).buffer),
});

/** A stream whose codec makes pictures of the sizes that the test gives. */
function streamOf(maxBytesPerSecond, sizeOf) {
  const [sent, clock] = [[], { ms: 0 }];
  const encode = async (_, wish) => ({ ...wish, form: "vp9", bytes: new Uint8Array(sizeOf(wish)) });
  const stream = new PictureStream(
    { encode },
    maxBytesPerSecond,
    (picture, t) => sent.push({ ...picture, t }),
    () => clock.ms,
  );
  async function play(seconds) {
    for (; clock.ms < seconds * 1000; clock.ms += 100)
      if (stream.restMs === 0) await stream.add(pixelsOf(clock.ms), clock.ms);
  }
  return { stream, sent, play };
}

test("past the budget pictures become coarser, and then fewer", async () => {
  for (const [bytes, fewest, most] of [
    [900, 600, 600],
    [1500, 600, 600],
    [8000, 140, 160],
  ]) {
    const { sent, play } = streamOf(10_000, ({ coarseness }) => Math.round(bytes * (1 - coarseness / 2)));
    await play(60);
    expect(sent.reduce((sum, one) => sum + one.bytes.length, 0)).toBeLessThanOrEqual(62 * 10_000 + bytes);
    expect(sent.length).toBeGreaterThanOrEqual(fewest);
    expect(sent.length).toBeLessThanOrEqual(most);
    expect(sent.at(-1).coarseness > 0).toBe(bytes > 1000);
  }
});

test("a keyframe bounds every seek, by pictures and by bytes", async () => {
  for (const [deltaBytes, apart] of [
    [1, 99],
    [400, 32],
    [1000, 20],
  ]) {
    const { sent, play } = streamOf(1e6, ({ isKey }) => (isKey ? 1000 : deltaBytes));
    await play(20);
    expect(sent.flatMap(({ isKey }, i) => (isKey ? i : [])).slice(0, 3)).toEqual([0, apart, 2 * apart]);
  }
});

test("a still picture is sent once and sharpened once; a new size and an outage each bring a keyframe", async () => {
  const { stream, sent } = streamOf(1e6, () => 10);
  for (const t of [0, 100, 200]) await stream.add(pixelsOf(1), t).then(() => stream.sharpen());
  await stream.repeat(300);
  await stream.add(pixelsOf(1, 2), 400);
  expect(sent).toMatchObject([
    { t: 0, isKey: true, coarseness: 0 },
    { t: 0, isKey: false, coarseness: "sharp" },
    { t: 300, isKey: true, coarseness: "sharp" },
    { t: 400, isKey: true, coarseness: 0 },
  ]);
});
