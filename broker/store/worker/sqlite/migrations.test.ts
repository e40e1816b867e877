import { expect, test } from "vitest";
import { Database, keyBytes, keyText } from "./database.ts";
import { LaterFormatError, migrate, migrations } from "./migrations.ts";

function storeWithALabel(): Database {
  const db = new Database(":memory:", 1e6);
  migrate(db);
  db.run("INSERT INTO labels VALUES ('g/d/s', '{}')");
  return db;
}

test("a later release runs only the steps that the store lacks, and keeps its data", () => {
  const db = storeWithALabel();
  const later = [...migrations, "ALTER TABLE labels ADD stars DEFAULT 1", "UPDATE labels SET stars = stars + 1"];
  migrate(db, later);
  migrate(db, later);
  expect(db.all("SELECT session, stars FROM labels")).toEqual([{ session: "g/d/s", stars: 2 }]);
  expect(() => migrate(db)).toThrow(LaterFormatError);
});

test("a step that fails leaves the store whole, in the format before it", () => {
  const db = storeWithALabel();
  expect(() => migrate(db, [...migrations, "DELETE FROM labels; DROP TABLE nothing"])).toThrow();
  expect([db.pragma("user_version"), db.all("SELECT * FROM labels").length]).toEqual([migrations.length, 1]);
});

test("commits and checkpoints ask macOS to empty the drive's cache", () => {
  const db = storeWithALabel();
  expect([db.pragma("fullfsync"), db.pragma("checkpoint_fullfsync")]).toEqual([1, 1]);
});

test("text that is no longer UTF-8 is read, where libsql alone would abort the process", () => {
  const db = storeWithALabel();
  db.run("UPDATE labels SET labels = cast(x'41ff42' AS TEXT)");
  expect(db.all("SELECT labels FROM labels")).toEqual([{ labels: "A\ufffdB" }]);
});

test("text with a NUL or half an emoji survives as a key, in the order that JavaScript gives it", () => {
  const db = storeWithALabel();
  const keys = ["a\0b", "a", "😀", "\uff5e", "\ud83d", ""];
  for (const key of keys) db.run("INSERT INTO entries VALUES ('t', ?, NULL, NULL)", keyBytes(key));
  const rows = db.all<{ key: ArrayBuffer }>("SELECT key FROM entries ORDER BY key");
  expect(rows.map((row) => keyText(row.key))).toEqual(keys.sort());
});
