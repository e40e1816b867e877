import { deserialize } from "node:v8";
import type { Database } from "../sqlite/database.ts";
import { listDevice } from "./device-list.ts";
import { listShelved } from "./shelf-list.ts";

type Index = (db: Database, key: string, value?: Uint8Array) => void;

/** The tables that have a search list, each with the function that updates that list after a write. */
export const tableIndexes = new Map<string, Index>([
  ["devices", (db, key, value) => listDevice(db, key, value && deserialize(value))],
  ...["shelf-up", "shelf-down"].map((shelf): [string, Index] => [
    shelf,
    (db, key, value) => listShelved(db, shelf, key, value && deserialize(value)),
  ]),
]);
