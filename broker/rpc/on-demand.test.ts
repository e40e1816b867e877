import { afterEach, expect, test, vi } from "vitest";
import { Callee } from "./callee.ts";
import { Caller } from "./caller.ts";
import { OnDemand } from "./on-demand.ts";

afterEach(() => vi.useRealTimers());

function onDemand() {
  vi.useFakeTimers();
  const started = [];
  const wait = (ms) => new Promise((resolve) => setTimeout(resolve, ms, "done"));
  const worker = new OnDemand(() => {
    const callee = new Callee(() => ({ wait, now: () => "done" }));
    const caller = new Caller({ send: (question) => callee.answer(question, (answer) => caller.take(answer)) });
    started.push({ caller, end: async () => caller.close(new Error("It has ended.")) });
    return started.at(-1);
  }, 1000);
  return { worker, call: worker.remote().call, started, running: () => started.map(({ caller }) => !caller.isClosed) };
}

test("it starts with the first call, and stops only after it has been idle", async () => {
  const { call, running } = onDemand();
  expect(running()).toEqual([]);
  const long = call("wait", 5000);
  await call("now");
  await vi.advanceTimersByTimeAsync(5999);
  expect([await long, running()]).toEqual(["done", [true]]);
  await vi.advanceTimersByTimeAsync(1);
  expect(running()).toEqual([false]);
});

test("it is replaced if it dies, but not once it is closed", async () => {
  const { worker, call, started, running } = onDemand();
  worker.prepare();
  await started[0].end();
  expect([await call("now"), running()]).toEqual(["done", [false, true]]);
  worker.close();
  await expect(call("now")).rejects.toThrow("The console is stopping.");
  expect(running()).toEqual([false, false]);
});
