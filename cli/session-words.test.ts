import { expect, test } from "vitest";
import { readSession, readSides } from "./session-words.ts";

test("a session is a path or three words, and anything else is refused with the form", () => {
  for (const line of ["g/d/s", "g d s"]) {
    expect(readSession(line.split(" "))).toEqual({ game: "g", device: "d", session: "s" });
  }
  for (const line of ["s", "g/d", "g//s", "g/d/s x"]) {
    expect(() => readSession(line.split(" "))).toThrow("Write GAME/DEVICE/SESSION");
  }
});

test.each([
  ["g/d/s@0-9 g/d/t,g/e/u", "session:d/s@0-9", "session:d/t,e/u"],
  ["build:a/b/c g/d/s", "build:a/b/c", "session:d/s"],
  ["g session:d/s session:g/d/t", "session:d/s", "session:d/t"],
  ["g rev:1 1.4.2", "rev:1", "1.4.2"],
])("the sides of %s are put in the API's terms", (line, a, b) => {
  expect(readSides(line.split(" "))).toEqual({ game: "g", a, b });
});

test("sides of no game, or of two, are refused", () => {
  for (const line of ["build:1 build:2", "g build:1", "g/d/s", "g g build:1 build:2"]) {
    expect(() => readSides(line.split(" "))).toThrow("Give a game and two sides");
  }
  expect(() => readSides(["g/d/s", "h/d/s"])).toThrow("not of g and h");
});
