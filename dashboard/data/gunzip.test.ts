import { gunzipSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { gunzip } from "./gunzip.ts";

const text = gzipSync(JSON.stringify(Array.from({ length: 100_000 }, (_, i) => i)));

test.each([
  ["one member", text],
  ["several members", Buffer.concat([gzipSync("["), text, gzipSync("]")])],
  ["padding", Buffer.concat([text, Buffer.alloc(256)])],
])("gzip with %s inflates as it does in the console", (_, bytes) => {
  expect(gunzipSync(bytes).equals(gunzip(bytes))).toBe(true);
});
