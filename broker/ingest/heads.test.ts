import { gunzipSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import vectors from "../../docs/vectors/heads.json" with { type: "json" };
import { packProfile } from "../../shared/kinds/profile/pack-profile.ts";
import { readHead } from "../../shared/protocol/head.ts";
import { defaultLimits } from "../../shared/protocol/limits.ts";
import { kinds } from "../../shared/protocol/registry.ts";
import { place } from "../../shared/timeline/entry.ts";
import { damagedBytes } from "../../tests/support/damage.ts";
import { headed } from "../../tests/support/headed.ts";
import { packedSteps, worldStep } from "../../tests/support/moving-world.ts";
import { factsOf } from "../store/facts.ts";
import { payloadOptions } from "./payload-options.ts";
import { readMessage } from "./read-message.ts";

const options = payloadOptions(defaultLimits);
const read = (kind, payload, skips: boolean) =>
  readMessage({ topic: `playtwin/v1/up/g/d/${kind}`, payload, qos: 1, retain: false }, options, () => skips);

const [keyframe, delta] = packedSteps(worldStep, 30, 200).map((batch) => ({ session: "s", ...batch }));
const looks = [{ at: 0, slot: 0, look: { id: "ü", type: "model", asset: "a".repeat(64) } }];
const frames = Array.from({ length: 30 }, (_, i) => ({
  ms: 16 + i / 7,
  cpuMs: i,
  zones: [{ name: `Zone ${i % 3}`, ms: 2 }],
  counters: { drawCalls: i },
}));
const profile = {
  session: "s",
  seq: 3,
  ...packProfile({ frames, pauses: [{ t: 1500, ms: 0, reason: "hidden" }] }, 900),
};
const batches = [
  ["physics", keyframe],
  ["physics", delta],
  ["profile", profile],
  ["zones", profile],
] as const;

test.each(batches)(
  "a %s with a head is ordinary gzip, and its head gives the store all that the whole does",
  (kind, batch) => {
    const payload = headed(kind, batch);
    expect(JSON.parse(`${gunzipSync(payload)}`)).toEqual(JSON.parse(JSON.stringify(batch)));
    const stored = ({ payload: up, fault }) => {
      const placed = place(up, up.t);
      return { ...placed, value: undefined, session: up.session, facts: factsOf(placed), fault };
    };
    expect(stored(read(kind, payload, true))).toEqual(stored(read(kind, gzipSync(JSON.stringify(batch)), false)));
    const cutShort = payload.subarray(0, -20);
    expect(stored(read(kind, cutShort, true))).toEqual(stored(read(kind, payload, false)));
    expect(read(kind, cutShort, false).fault).toMatch(/gzip cannot be inflated/);
  },
);

test.each(vectors)("the vector has its head: $name", ({ kind, base64, head, json }) => {
  const payload = Buffer.from(base64, "base64");
  expect(`${gunzipSync(payload)}`).toBe(json);
  expect(readHead(payload, kinds[kind].bulk, options)).toEqual(JSON.parse(`${head}0}`));
});

test("a payload without a usable head is read whole", () => {
  const plain = JSON.stringify(delta);
  for (const payload of [gzipSync(plain), gzipSync(plain, { level: 0 }), Buffer.from(plain)])
    expect(read("physics", payload, true).payload?.value.columns).toEqual(delta.columns);
  expect(read("physics", headed("physics", { ...delta, times: [] }), true).fault).toMatch(/times: must hold 1 to 64/);
});

test.each([
  ["seq", 99],
  ["times", [0, 1, 2, 3, 9e15]],
  ["unshown", "hp"],
])("%s after the head is a problem", (field, value) => {
  const payload = headed("physics", delta, (rest) => `${rest.slice(0, -1)},"${field}":${JSON.stringify(value)}}`);
  expect(read("physics", payload, false).fault).toMatch(`"${field}" stands after the payload's head`);
});

test("the flaws and the assets of a batch are found in its head", () => {
  const payload = headed("physics", { ...delta, looks, unshown: "hp" });
  expect(read("physics", payload, true)).toMatchObject({ fault: read("physics", payload, false).fault });
  expect(read("physics", headed("physics", { ...delta, unshown: "hp" }), true).fault).toMatch(/"hp" is not shown/);
});

test.each(batches)("a damaged %s is read or refused, by its head or whole", (kind, batch) => {
  fc.assert(
    fc.property(damagedBytes(headed(kind, batch)), fc.boolean(), (payload, skips) => {
      const { payload: up, fault } = read(kind, payload, skips);
      expect(up ? place(up, 0).endT >= 0 : typeof fault === "string").toBe(true);
    }),
  );
});
