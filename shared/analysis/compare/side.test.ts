import fc from "fast-check";
import { expect, test } from "vitest";
import { outcomeOf, textOf } from "../../../tests/support/damage.ts";
import { ApiError } from "../../api/endpoint.ts";
import { formatSide, parseSide } from "./side.ts";

const id = fc.stringMatching(/^[\w-]{1,64}$/);
const end = fc.option(
  fc.maxSafeNat().map((us) => us / 1000),
  { nil: undefined },
);
const session = fc
  .record({ device: id, session: id, from: end, to: end })
  .filter(({ from = 0, to = Infinity }) => from < to);

test("any side reads back as it is written", () => {
  const side = fc.oneof(
    fc.record({ by: fc.constantFrom("build", "rev"), name: fc.string({ unit: "binary", minLength: 1 }) }),
    fc.record({ by: fc.constant("session"), sessions: fc.array(session, { minLength: 1 }) }),
  );
  fc.assert(fc.property(side, (written) => void expect(parseSide(formatSide(written))).toEqual(written)));
});

test("any text is a side that reads back, or is refused with the forms", () => {
  const start = fc.constantFrom("", "build:", "session:", "session:d/s", "session:d/s@");
  const property = fc.property(start, textOf(..."d/@-,. 01"), (first, rest) => {
    const { value, refusal } = outcomeOf(() => parseSide(first + rest), ApiError);
    if (value) expect(parseSide(formatSide(value))).toEqual(value);
    else expect(refusal).toContain("build:NAME");
  });
  fc.assert(property, { numRuns: 400 });
});
