// Inputs that are nearly right. They reach much further into a parser than wholly random ones.
import fc from "fast-check";

/** Any text, with much of it made of the given pieces. */
export const textOf = (...pieces: string[]): fc.Arbitrary<string> =>
  fc.oneof(fc.string({ unit: "binary" }), { weight: 5, arbitrary: fc.string({ unit: fc.constantFrom(...pieces) }) });

/** The bytes with a few stretches overwritten, removed, added or repeated. */
export function damagedBytes(whole: Uint8Array): fc.Arbitrary<Buffer> {
  const byte = fc.oneof(fc.nat(255), fc.constantFrom(0, 255, ...Buffer.from('"\\{}[],:\n\r\t-09')));
  const edit = fc.record({
    at: fc.noBias(fc.nat(whole.length)),
    removed: fc.constantFrom(undefined, 0, 1, 7, 60, Infinity),
    added: fc.array(byte, { maxLength: 4 }),
    repeated: fc.constantFrom(0, 0, 0, 40),
  });
  return fc
    .array(edit, { minLength: 1, maxLength: 3 })
    .map((edits) =>
      edits.reduce(
        (bytes, { at, added, removed = added.length, repeated }) =>
          Buffer.concat([bytes.subarray(0, at + repeated), Buffer.from(added), bytes.subarray(at + removed)]),
        Buffer.from(whole),
      ),
    );
}

const oddValue = fc.oneof(
  fc.constantFrom<unknown>(undefined, null, "", "__proto__", true, [], {}, 0, -1, 0.5, 256, 65_536, 2 ** 31),
  fc.constantFrom(Number.MAX_SAFE_INTEGER, Number.MIN_SAFE_INTEGER, Number.MAX_VALUE, Number.MIN_VALUE),
  fc.jsonValue({ maxDepth: 1 }),
);

const placesIn = (value: unknown): [holder: object, key: string][] =>
  typeof value === "object" && value
    ? Object.entries(value).flatMap(([key, inner]) => [[value, key], ...placesIn(inner)])
    : [];

/** The value as JSON text, with a few of its parts replaced or left out. */
export function damagedJson(whole: object): fc.Arbitrary<string> {
  const edit = fc.tuple(fc.noBias(fc.nat(placesIn(whole).length - 1)), oddValue);
  return fc.array(edit, { minLength: 1, maxLength: 2 }).map((edits) => {
    const copy = structuredClone(whole);
    const places = placesIn(copy);
    for (const [index, value] of edits) Reflect.set(...(places[index] as [object, string]), value);
    return JSON.stringify(copy);
  });
}

/** The bytes as a network might deliver them. */
export const inReads = (bytes: Buffer): fc.Arbitrary<Buffer[]> =>
  fc.array(fc.nat(bytes.length), { size: "medium" }).map((cuts) => {
    const ends = [...cuts.sort((a, b) => a - b), bytes.length];
    return ends.map((end, i) => bytes.subarray(ends[i - 1] ?? 0, end)).filter((read) => read.length > 0);
  });

/** What an action returns, or the message of what it throws, which must be an error of exactly this class. */
export function outcomeOf<T>(action: () => T, refusal: unknown = Error): { value?: T; refusal?: string } {
  try {
    return { value: action() };
  } catch (error) {
    if (error instanceof Error && error.constructor === refusal) return { refusal: error.message };
    throw error;
  }
}
