import { once } from "node:events";
import { expect, test, vi } from "vitest";
import { ApiError } from "../../shared/api/endpoint.ts";
import { Callee } from "./callee.ts";
import { Caller } from "./caller.ts";

function connect(functionsFor, partsAhead = 2) {
  const callee = new Callee(functionsFor);
  const caller = new Caller({
    partsAhead,
    send: (question) =>
      callee.answer(question, (answer) => {
        const cloned = structuredClone(answer);
        setImmediate(() => caller.take(cloned));
      }),
  });
  return { caller, callee };
}

async function all(parts) {
  const values = [];
  for await (const value of parts) values.push(value);
  return values;
}

function counting() {
  const source = { made: 0, isOpen: false };
  async function* count() {
    source.isOpen = true;
    try {
      for (;;) yield source.made++;
    } finally {
      source.isOpen = false;
    }
  }
  return { source, ...connect(() => ({ count })) };
}

test("a call gives its answer, or its error with the status", async () => {
  const { call } = connect(() => ({
    add: (a, b) => a + b,
    refuse: () => Promise.reject(new ApiError(404, "There is none.")),
    uncloneable: () => () => {},
  })).caller.remote();
  expect(await call("add", 1, 2)).toBe(3);
  await expect(call("refuse")).rejects.toEqual(new ApiError(404, "There is none."));
  await expect(call("uncloneable")).rejects.toThrow("could not be cloned");
});

test("a read gives its parts in order from one buffer, and then its last part or its error", async () => {
  async function* parts(fails) {
    const buffer = [0];
    for (; buffer[0] < 5; buffer[0]++) yield buffer;
    if (fails) throw new Error("It broke.");
    return buffer;
  }
  const { read } = connect(() => ({ parts })).caller.remote();
  expect(await all(read("parts"))).toEqual([[0], [1], [2], [3], [4], [5]]);
  await expect(all(read("parts", true))).rejects.toThrow("It broke.");
});

test.each(["leaves", "aborts", "is gone"])("a read stays two parts ahead, and ends if its reader %s", async (how) => {
  const { caller, callee, source } = counting();
  const reader = new AbortController();
  const parts = caller.remote(reader.signal).read("count");
  await parts.next();
  await vi.waitFor(() => expect(source.made).toBe(3));
  if (how === "leaves") await parts.return();
  else if (how === "aborts") reader.abort();
  else callee.close();
  await vi.waitFor(() => expect(source).toEqual({ made: 3, isOpen: false }));
});

test("a caller's signal reaches the work that it waits for", async () => {
  const work = { began: vi.fn(), ended: vi.fn() };
  const { caller } = connect(({ signal }) => ({
    wait() {
      work.began();
      return once(signal, "abort").then(work.ended);
    },
  }));
  const asker = new AbortController();
  const answer = caller.remote(asker.signal).call("wait");
  await vi.waitFor(() => expect(work.began).toHaveBeenCalled());
  asker.abort();
  await expect(answer).rejects.toMatchObject({ status: 503 });
  await vi.waitFor(() => expect(work.ended).toHaveBeenCalled());
});

test("a closed caller rejects what waits and what comes later", async () => {
  const { caller } = counting();
  const waiting = all(caller.remote().read("count"));
  caller.close(new Error("It has gone."));
  await expect(waiting).rejects.toThrow("It has gone.");
  await expect(caller.remote().call("count")).rejects.toThrow("It has gone.");
});
