import { expect, test } from "vitest";
import { readUp } from "../../../../shared/protocol/registry.ts";
import { place } from "../../../../shared/timeline/entry.ts";
import { Timeline } from "../../../../shared/timeline/timeline.ts";
import { framePoints } from "./frame-points.ts";

test("one spike among 20,000 frames survives in 200 points", () => {
  const frames = Array.from({ length: 20_000 }, (_, i) => ({ ms: i === 12_345 ? 90 : 1 }));
  const timeline = new Timeline();
  timeline.add({ ...place(readUp("profile", { frames }), 0), id: 1 });
  const found = framePoints(timeline, { from: 0, to: 21_000 }, 200);
  expect(found).toMatchObject({ frames: 20_000, totalMs: 20_089 });
  expect(found.points.length).toBeLessThanOrEqual(200);
  expect(found.points.filter(({ ms }) => ms > 1)).toEqual([{ t: 12_345, ms: 90 }]);
});
