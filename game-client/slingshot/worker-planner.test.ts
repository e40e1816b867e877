import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { enter, newRun } from "./rules/run.ts";
import { type Run, tuningSchema } from "./rules/schemas.ts";
import { CANDIDATES, chooseShot } from "./rules/search.ts";
import { loadPhysics } from "./rules/world.ts";
import { planInWorker } from "./worker-planner.ts";

let worker: FakeWorker;

class FakeWorker {
  onmessage = (_: { data: object }): void => {};
  onerror = (): void => {};
  postMessage = vi.fn();

  constructor() {
    worker = this;
  }
}

const run = enter(newRun(1, 7, tuningSchema.parse({}), []), 0) as Run;
const pollOften = (poll: () => unknown) => Array.from({ length: CANDIDATES + 1 }, poll).at(-1);

beforeAll(async () => {
  vi.stubGlobal("Worker", FakeWorker);
  await loadPhysics();
});
afterAll(() => void vi.unstubAllGlobals());

test("the page waits for the worker, and ignores its answer to an earlier question", async () => {
  const planner = planInWorker(() => {});
  planner(run);
  const poll = planner(run);
  await vi.waitFor(() => expect(worker.postMessage).toHaveBeenCalledTimes(2));
  const [earlier, latest] = worker.postMessage.mock.calls.map(([{ id }]) => id);
  worker.onmessage({ data: { id: earlier, impulse: { x: 1, y: 0 }, ms: 5 } });
  expect(pollOften(poll)).toBeUndefined();
  worker.onmessage({ data: { id: latest, impulse: { x: 2, y: 0 }, ms: 5 } });
  expect(poll()).toEqual({ x: 2, y: 0 });
});

test("when the worker fails, the page finds the same shot over its frames, in that turn and the next", () => {
  const planner = planInWorker(() => {});
  const poll = planner(run);
  worker.onerror();
  expect(pollOften(poll)).toEqual(chooseShot(run));
  expect(pollOften(planner(run))).toEqual(chooseShot(run));
});
