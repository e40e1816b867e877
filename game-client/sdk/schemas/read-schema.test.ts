import { expect, test } from "vitest";
import { z } from "zod";
import { defaultsOf, schemaReader } from "../../../shared/config/schema.ts";
import { checkOptions } from "../check-options.ts";
import { readSchema } from "./read-schema.ts";
import { isPlainlyFilled, toJsonSchema, validate } from "./validate.ts";

const defaults = { gravity: 9.8, god: false, name: "x", sun: { type: "point", power: 2 }, waves: [{ count: 3 }] };
const zod = z.object({
  gravity: z.number().default(9.8),
  god: z.boolean().default(false),
  name: z.string().default("x"),
  sun: z.object({ type: z.string().default("point"), power: z.number().default(2) }).prefault({}),
  waves: z.array(z.object({ count: z.number() })).default([{ count: 3 }]),
});
const object = (properties: object, more = {}) => ({ type: "object", properties, ...more });

function outcome(given: unknown, values: unknown) {
  try {
    return validate(readSchema(given), values);
  } catch (error) {
    // The fields at fault. zod names a missing key, and JSON Schema the object that lacks it.
    return (error as Error).message.split("; ").map((fault) => fault.split(":")[0]?.replace(".count", ""));
  }
}

test.each([
  {},
  { gravity: 3, sun: { power: 5 } },
  { stale: 1, sun: { stale: 2 } },
  { waves: [] },
  { gravity: "3", god: 1, sun: { power: null } },
  { waves: [{ count: 1 }, { count: "2" }, {}] },
  { sun: 4 },
])("plain defaults and a JSON Schema make of %j what zod makes of it", (values) => {
  expect(outcome(defaults, values)).toEqual(outcome(zod, values));
  expect(outcome({ ...toJsonSchema(zod) }, values)).toEqual(outcome(zod, values));
});

test("the manifest states each default's type and value", () => {
  const schema = readSchema(defaults);
  const form = schemaReader()(toJsonSchema(schema) ?? {});
  expect(defaultsOf(form)).toEqual(defaults);
  const types = Object.values(form.properties ?? {}).flatMap(({ type }) => type);
  expect(types).toEqual(["number", "boolean", "string", "object", "array"]);
  expect(isPlainlyFilled(schema, { sun: { power: 5 } }, validate(schema, { sun: { power: 5 } }))).toBe(true);
});

test("null, an empty list and an empty object take whatever they are given", () => {
  const values = { target: "boss", path: [1, "a"], keys: { jump: "w" } };
  expect(outcome({ target: null, path: [], keys: {} }, values)).toEqual(values);
});

test("the game may change its own object and the values that it got, and the defaults stay", () => {
  const settings = { gravity: 1, path: [1] };
  const schema = readSchema(settings);
  settings.gravity = 2;
  (validate(schema, {}) as typeof settings).path.push(2);
  expect(validate(schema, {})).toEqual({ gravity: 1, path: [1] });
});

test("a JSON Schema's rules hold, and each field at fault is named once", () => {
  const schema = readSchema(
    object(
      {
        "top speed": { $ref: "#/$defs/speed" },
        mode: { anyOf: [{ const: "easy" }, { const: "hard" }], default: "easy" },
        foes: { type: "array", items: object({ hp: { type: "integer", default: 5 } }), default: [] },
        view: object({ fov: { type: "number", default: 60 } }),
      },
      { $defs: { speed: { type: "number", maximum: 30, default: 9 } }, additionalProperties: false },
    ),
  );
  expect(validate(schema, { foes: [{}] })).toEqual({
    "top speed": 9,
    mode: "easy",
    foes: [{ hp: 5 }],
    view: { fov: 60 },
  });
  expect(() => validate(schema, { "top speed": 99, mode: "x", other: 1 })).toThrow(
    /^top speed: 99 is greater than 30; mode: The value does not match any subschemas; other: Not permitted$/,
  );
});

test("an older draft is read by its own rules", () => {
  const $schema = "http://json-schema.org/draft-04/schema#";
  const schema = object({ mass: { type: "number", minimum: 0, exclusiveMinimum: true, default: 1 } }, { $schema });
  expect([0, 0.5].map((mass) => outcome(schema, { mass }))).toEqual([["mass"], { mass: 0.5 }]);
});

const looped: Record<string, unknown> = {};
looped.self = looped;

test.each<[unknown, RegExp]>([
  ["gravity", /must be default values/],
  [{ gravity: { type: "number", default: 9.8 } }, /^gravity could be default values or part of a schema/],
  [{ gravity: { default: 9.8, minimum: 0 } }, /^gravity could be/],
  [{ properties: { gravity: { type: "number" } } }, /^it could be.*type: "object"/],
  [{ type: "object", count: 3 }, /could be a schema, or default values, since it has "count"/],
  [{ $schema: "https://json-schema.org/draft/2020-12/schema", type: "number" }, /must describe an object/],
  [{ gravity: z.number() }, /^gravity is a schema inside a plain object/],
  [{ view: { far: Infinity } }, /^view.far is Infinity/],
  [{ reset() {} }, /^reset is a function/],
  [{ born: new Date() }, /^born is an instance of Date/],
  [looped, /^self holds itself/],
  [Object.fromEntries(Array.from({ length: 6000 }, (_, i) => [`k${i}`, i])), /more than a form can hold/],
  [object({ g: { type: "float" } }), /^properties.g.type must be one of number, .* not "float"/],
  [object({ g: { type: "number", min: 0 } }), /^properties.g.min means nothing.*"minimum"/],
  [object({ g: { type: "number", maximum: "9" } }), /^properties.g.maximum must be a number/],
  [object({ g: { type: "number", required: true } }), /^properties.g.required must be a list/],
  [object({ g: 9.8 }), /^properties.g must be a schema/],
  [object({ g: { pattern: "(" } }), /^properties.g.pattern must be a regular expression/],
  [object({ g: { $ref: "#/$defs/gone" } }), /^properties.g.\$ref names "#\/\$defs\/gone"/],
  [object({ g: { maximum: 5, default: 9 } }), /^properties.g.default breaks its own rule \(9 is greater than 5\)/],
])("what is ambiguous or wrong is refused with its cause: case %#", (given, cause) => {
  expect(() => readSchema(given)).toThrow(cause);
});

test("a fault names its option, and the game still gets the defaults that it meant", () => {
  const required = { url: "ws://127.0.0.1:1", game: "g" };
  const { fault, options } = checkOptions({ ...required, config: object({ g: { type: "float", default: 2 } }) });
  expect([fault, validate(options.config, {})]).toEqual([expect.stringMatching(/^option config: prop/), { g: 2 }]);
  const commands = { spawn: { args: { at: NaN }, run() {} } };
  expect(checkOptions({ ...required, commands }).fault).toMatch(/^option commands.spawn.args: at is NaN/);
});
