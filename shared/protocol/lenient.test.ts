import { expect, test } from "vitest";
import { z } from "zod";
import { packProfile } from "../kinds/profile/pack-profile.ts";
import { kinds, readUp, upKinds, upReaders } from "./registry.ts";

const compiled = upReaders((schema) => z.compile(schema, { strict: true }), true);
const body = { id: 1, position: { x: 1, y: 2 } };
const frames = [{ t: 5, ms: 16 }];
const ball = { name: "ball", type: "sphere", radius: 1 };
const top = (json) => (own) => ({ ...json, ...own });

/** Every field that release 0.1.0 ignored in a payload that it could read, and where it stands. */
const places = [
  ["status", "", ["detail"], top({ online: true })],
  ["reported", "", ["set"], top({ rev: "a", values: { gravity: 3 } })],
  ["scene", "", ["unitsPerMetre", "yDown"], top({ shapes: [ball] })],
  ["scene", "shapes[1].", ["collider"], (own) => ({ shapes: [ball, { ...ball, ...own }] })],
  ["scene", "fixtures[0].", ["scale"], (own) => ({ fixtures: [{ shape: "ball", ...own }] })],
  ["physics", "", ["camera", "insets", "looks"], top({ bodies: [body] })],
  [
    "physics",
    "bodies[1].",
    ["parent", "scale", "visible", "color", "state", "morphs", "paint"],
    (own) => ({ bodies: [body, { ...body, id: 2, ...own }] }),
  ],
  [
    "physics",
    "",
    ["parents", "predicted", "details", "paints", "looks", "unshown"],
    top({ packed: 1, key: true, times: [0], ids: [1], columns: { form: { slots: [0], deltas: [1] } } }),
  ],
  ["profile", "", ["code", "summary"], top({ frames })],
  ["profile", "", ["code", "summary"], top(packProfile({ frames }, 0, () => {}))],
];
const fields = places.flatMap(([kind, at, names, payload]) => names.map((name) => [kind, at + name, name, payload]));

test.each(fields)("in %s, a game's own %s is named and costs nothing else (%#)", (kind, path, name, payload) => {
  for (const readers of [undefined, compiled]) {
    const read = (own) => readUp(kind, payload(own), readers).value;
    const value = read({ [name]: [[true]] });
    expect(JSON.stringify({ ...value, unshown: undefined })).toBe(JSON.stringify(read({})));
    expect(kinds[kind].flaw(value).slice(0, path.length)).toBe(path);
    for (const absent of [undefined, null, ""]) expect(kinds[kind].flaw(read({ [name]: absent }))).toBeUndefined();
  }
});

test("a body's own number, string or boolean joins its state, whatever its name", () => {
  const own = { state: "idle", scale: 2, color: 0xff0000, visible: 1, parent: false, hp: 7 };
  const { value } = readUp("physics", { bodies: [{ ...body, ...own }] });
  expect(value.bodies).toEqual([{ ...body, state: own }]);
});

test("a client that means the protocol's field is told what is wrong in it", () => {
  const { value } = readUp("profile", { frames, code: { stacks: [{ name: "loop", parent: 3 }] } });
  expect(kinds.profile.flaw(value)).toMatch(
    /^code\.stacks\[0\]\.parent: must be the index of an earlier stack.*rename/,
  );
});

test("every kind's schemas compile to zod's fast path", () => {
  const schemas = [];
  for (const kind of upKinds) kinds[kind].reader({ read: (schema) => void schemas.push(schema), inFull: false });
  expect(schemas.length).toBeGreaterThanOrEqual(upKinds.length - 2);
  for (const schema of schemas) expect(z.compile(schema, { strict: true })).not.toBe(schema);
});
