import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test } from "vitest";
import { Commits } from "./commits.ts";

function gathering() {
  const posted = [];
  const commits = new Commits((request) =>
    posted.push(request.type === "batch" ? request.tableWrites.map(([, key, value]) => key + value[0]) : request.type),
  );
  const put = (key, value) => commits.writeTable(["t", key, Uint8Array.of(value)]);
  function hold(write) {
    let release;
    commits.holdCommit({ bytes: 100, ready: new Promise((resolve) => (release = resolve)), write });
    return () => {
      release();
      return nextTurn();
    };
  }
  return { commits, posted, put, hold };
}

test("a held commit keeps its own writes, and leaves without waiting for later ones", async () => {
  const { commits, posted, put, hold } = gathering();
  put("a", 1);
  const first = hold(() => commits.beforeCommit(() => put("b", 1)));
  await nextTurn();
  const second = hold(() => put("c", 2));
  await nextTurn();
  expect([posted, commits.uncommittedBytes]).toEqual([[], 202]);
  await first();
  expect(posted).toEqual([["a1", "b1"]]);
  await second();
  expect(posted).toEqual([["a1", "b1"], ["c2"]]);
  commits.confirm(2);
  await commits.committed();
  expect(commits.uncommittedBytes).toBe(0);
});

test("a late write is not undone by an older one that waits in a later commit", async () => {
  const { commits, posted, put, hold } = gathering();
  const release = hold(() => put("a", 3));
  await nextTurn();
  put("a", 1);
  commits.ask({ type: "call" });
  put("a", 2);
  expect(commits.tableWrites().map(([, , value]) => value[0])).toEqual([1, 2]);
  await release();
  expect(posted).toEqual([["a3"], ["a1", "a3"], "call", ["a2", "a3"]]);
});

test("a call and its stop wait behind a held commit, and a read that has begun goes on", async () => {
  const { commits, posted, put, hold } = gathering();
  const release = hold(() => put("a", 1));
  for (const type of ["call", "stop", "next"]) commits.ask({ type });
  await release();
  expect(posted).toEqual(["next", ["a1"], "call", "stop"]);
});
