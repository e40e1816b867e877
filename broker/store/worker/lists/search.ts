import type { WordList } from "./word-index.ts";

/** A row's place in an order: by the order's value, then the newest first, then by path. */
export type Place = [value: number, rank: number, path: string];

/** An SQL condition, with the values of its parameters. */
export type Test = [sql: string, ...values: (string | number)[]];

/** Stands for a figure that a row lacks. */
export const ABSENT = 1e300;

export interface Search {
  list: WordList;
  /** A prefix of the path: empty, or ending in a slash. */
  prefix: string;
  tests: Test[];
  /** The column to sort by, which is never null. Its index is named after it. */
  column: string;
  /** The highest values come first, but `ABSENT` still last. */
  reversed?: boolean;
  after?: Place;
  /** Texts that the `text` of every match contains. */
  needles: string[];
  /** Conditions that every match meets, each with the index that finds its rows. */
  narrowings?: [index: string, test: Test][];
  /** About how many the caller will take. */
  expected: number;
}

/** Sorts after every character of a path. */
export const PAST_PATHS = "~";
