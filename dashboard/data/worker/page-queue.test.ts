import { expect, test } from "vitest";
import { PageQueue } from "./page-queue.ts";

const message = (id, bytes = 1) => ({ type: "message", id, topic: "a", payload: new Uint8Array(bytes) });

test("an idle page gets a message at once, and a busy one the rest as a batch", () => {
  const batches = [];
  const queue = new PageQueue((batch) => batches.push(batch.map(({ id }) => id)));
  for (const id of [1, 2, 3]) queue.push(message(id));
  expect(batches).toEqual([[1]]);
  queue.taken();
  queue.taken();
  queue.push(message(4));
  expect(batches).toEqual([[1], [2, 3], [4]]);
});

test("a stalled page is told to backfill in place of what did not fit", () => {
  const batches = [];
  const queue = new PageQueue((batch) => batches.push(batch));
  queue.push(message(1));
  queue.push({ type: "connected", connected: false });
  for (const id of [1, 2, 1]) queue.push(message(id, 12 * 2 ** 20));
  queue.taken();
  expect(batches[1]).toEqual([
    { type: "connected", connected: false },
    { type: "ready", id: 1 },
    { type: "ready", id: 2 },
  ]);
});
