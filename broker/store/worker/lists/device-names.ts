import type { Database } from "../sqlite/database.ts";

const PAGE_DEVICES = 250;
const SIGNS: Record<string, string> = { _: "!", "-": "#", "/": "%" };

/** A sort key in which signs come first, then numbers by their value, then letters in either case. */
const spelling = (path: string): string =>
  path
    .toLowerCase()
    .replace(/[_/-]|0*(\d+)/g, (sign, digits?: string) =>
      digits ? `0${String.fromCharCode(48 + digits.length)}${digits}` : (SIGNS[sign] ?? ""),
    );

/** A key whose byte order is that of the path in a numeric English collation, where lower case wins a tie. */
export const nameKey = (path: string): string =>
  `${spelling(path)} ${path.replace(/[^a-z]/gi, "").replace(/./g, (letter) => (letter < "a" ? "1" : "0"))} ${path}`;

export function listName(db: Database, path: string, isListed: boolean): void {
  db.run(isListed ? "REPLACE INTO deviceNames VALUES (?)" : "DELETE FROM deviceNames WHERE name = ?", nameKey(path));
}

/** The paths of the devices in order of name, in pages. */
export async function* readNames(db: Database, game?: string, after?: string): AsyncGenerator<string[], string[]> {
  const prefix = game === undefined ? "" : `${game}/`;
  for (let past = after === undefined ? spelling(prefix) : nameKey(after); ; ) {
    const names = db
      .all<{ name: string }>(
        `SELECT name FROM deviceNames WHERE name > ? AND name < ? ORDER BY name LIMIT ${PAGE_DEVICES}`,
        ...[past, `${spelling(prefix)}~`],
      )
      .map(({ name }) => name);
    const paths = names.map((name) => name.slice(name.lastIndexOf(" ") + 1)).filter((path) => path.startsWith(prefix));
    const last = names[PAGE_DEVICES - 1];
    if (last === undefined) return paths;
    past = last;
    yield paths;
  }
}
