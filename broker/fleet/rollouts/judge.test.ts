import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { lineFor, placeOf } from "./cohort.ts";
import type { Member } from "./evidence.ts";
import { judge } from "./judge.ts";

const group = (changed: boolean, traits: Partial<Member>[]): Member[] =>
  traits.map((trait, i) => ({ device: `d${i}`, changed, applied: true, heard: true, errors: 0, ...trait }));
const fleet = (changed: Partial<Member>[], others: Partial<Member>[]): Member[] => [
  ...group(true, changed),
  ...group(false, others),
];
const p95s = (...values: number[]) => values.map((p95Ms) => ({ p95Ms }));
const errors = (...counts: number[]) => counts.map((count) => ({ errors: count }));

describe("the judgement of a stage", () => {
  it("finds harm in one rejection by a changed device, and none in another device's", () => {
    expect(judge(fleet([{ rejection: "no" }], [{}]), false).harm).toBe("d0 rejected the config: no");
    expect(judge(fleet([{}], [{ rejection: "no" }]), true).harm).toBeUndefined();
  });

  it("finds more errors only beyond chance, and needs less at the stage's end", () => {
    expect(judge(fleet(errors(5, 5), errors(0, 0)), false).harm).toMatch(/More errors: 10 on 2 changed/);
    expect(judge(fleet(errors(6, 0), errors(0, 0)), false).harm).toBeUndefined();
    expect(judge(fleet(errors(6, 0), errors(0, 0)), true).harm).toBeDefined();
    expect(judge(fleet(errors(1, 1), errors(0, 0)), true).harm).toBeDefined();
    expect(judge(fleet(errors(1, 0), errors(0, 0)), true).harm).toBeUndefined();
    expect(judge(fleet(errors(60_000), errors(50_000, 50_000, 50_000)), true).harm).toBeUndefined();
  });

  it("finds slower frames, and does not blame the change for one slow phone or a small difference", () => {
    const others = p95s(16, 17, 17, 18, 16);
    expect(judge(fleet(p95s(33, 34, 33), others), false).harm).toMatch(
      /p95 is 33.3 ms on 3 changed devices, against 16.8 ms on 5 others/,
    );
    expect(judge(fleet(p95s(17, 16, 60), others), true).harm).toBeUndefined();
    expect(judge(fleet(p95s(18, 18, 18), others), true).harm).toBeUndefined();
  });

  it("compares devices with their own past once no others are left, and says when it cannot compare", () => {
    const slower = [16, 33, 50].map((ms) => ({ earlierP95Ms: ms, p95Ms: ms + 17 }));
    expect(judge(fleet(slower, []), true).harm).toMatch(/before the rollout/);
    expect(judge(fleet(p95s(50), p95s(16, 16, 16)), true)).toMatchObject({
      harm: undefined,
      caveat: expect.any(String),
    });
  });

  it("waits while the changed devices are away or have not applied the change", () => {
    expect(judge(fleet([{ heard: false }], [{}]), true).waiting).toBeDefined();
    expect(judge(fleet([{}, { applied: false }, { applied: false }], []), true).waiting).toBeDefined();
    expect(judge(fleet([{}, { applied: false }], []), true).waiting).toBeUndefined();
  });
});

describe("a stage", () => {
  it("takes its percentage of any fleet, rounded up, and leaves a device to compare with", () => {
    fc.assert(
      fc.property(
        fc.string(),
        fc.integer({ min: 2, max: 200 }),
        fc.integer({ min: 1, max: 99 }),
        (seed, size, percent) => {
          const places = Array.from({ length: size }, (_, i) => placeOf(seed, `d${i}`));
          const line = lineFor(percent, places);
          expect(places.filter((place) => place < line)).toHaveLength(
            Math.min(size - 1, Math.ceil((percent * size) / 100)),
          );
        },
      ),
    );
  });
});
