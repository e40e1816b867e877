import { afterAll, beforeAll, expect, test } from "vitest";
import { getComparison } from "../../shared/api/profiles.ts";
import { type Stamped, TestStore, telemetry } from "../../tests/support/store.ts";
import { compareSides, listRevisions } from "./compare-sides.ts";
import { consoleFunctions } from "./console-functions.ts";
import { DigestCache } from "./digest-cache.ts";
import { ProfileReader } from "./profile-reader.ts";

const real = new TestStore();
let reader: ProfileReader;
let visits = 0;

const keyOf = (visit: number) => ({ game: "g", device: `d${visit % 7}`, session: `s${visit}` });
const said = (visit: number, kind: string, payload: object): Stamped =>
  telemetry(keyOf(visit), kind, { t: 0, ...payload }, 1e12 + 1000 * visit + (payload.t ?? 0));

function* sessions(count: number, rev: string, frames = 1): Generator<Stamped> {
  for (const end = visits + count; visits < end; visits++) {
    yield said(visits, "reported", { rev });
    if (frames > 0) yield said(visits, "profile", { frames: Array.from({ length: frames }, () => ({ ms: 16 })) });
  }
}

beforeAll(async () => {
  const { store } = await real.open();
  const functions = consoleFunctions({ store });
  const run = (name, ...args) => functions[name](...args);
  reader = new ProfileReader({ call: run, read: run });

  await real.fill(sessions(3, "oldest", 200));
  await real.fill(sessions(2000, "common"));
  await real.fill(sessions(2, "frameless", 0));
  await real.compact();
  await real.fill(sessions(4, "newest", 200));
  // A compacted session goes on in the journal, and a new one replaces its config in the moment that it got it.
  await real.fill([said(2002, "reported", { t: 5, rev: "late" }), said(2008, "reported", { rev: "instead" })]);
});
afterAll(() => real.close());

test("lists the revisions of the newest 2,000 sessions, from chunks and from the journal", async () => {
  expect(await listRevisions(reader, "g")).toEqual([
    { rev: "instead", sessions: 1 },
    { rev: "newest", sessions: 3 },
    { rev: "late", sessions: 1 },
    { rev: "common", sessions: 1994 },
  ]);
});

test("finds a revision that is older than those, on all devices or on one", async () => {
  const compared = (query: object) =>
    compareSides(reader, new DigestCache(), "g", getComparison.query.parse({ a: "rev:oldest", ...query }));
  expect(await compared({ b: "rev:newest" })).toMatchObject({ a: { sessions: 3 }, b: { sessions: 3 } });
  expect(await compared({ b: "rev:instead", sessions: 2 })).toMatchObject({ a: { sessions: 2, leftOut: 0 } });
  await expect(compared({ b: "rev:newest", device: "d5" })).rejects.toThrow(/chosen devices .* "oldest"/);
  await expect(compared({ b: "rev:frameless" })).rejects.toThrow(/has frames of the config revision "frameless"/);
});
