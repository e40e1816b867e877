import { expect, onTestFinished, test, vi } from "vitest";
import { GameChannel } from "./game-channel.ts";
import { StepRecorder } from "./step-recorder.ts";

/** Plays steps at these times. Returns each batch's time of leaving, and the times of its steps. */
function batchesOf(times: number[]) {
  vi.useFakeTimers({ now: 0 });
  onTestFinished(() => void vi.useRealTimers());
  const channel = new GameChannel(Date.now);
  const batches = [];
  channel.post = ({ t, steps }) => batches.push([t, steps.map((step) => step.t)]);
  const recorder = new StepRecorder(channel);
  for (const t of times) {
    vi.advanceTimersByTime(t - Date.now());
    recorder.record({ bodies: [{ id: 1, position: { x: t, y: 0 } }] });
  }
  vi.runAllTimers();
  return batches;
}

test("a full batch leaves right after its last step, and one that the game does not fill within 100 ms", () => {
  expect(batchesOf([0, 20, 40, 60, 80, 100, 120])).toEqual([
    [80, [0, 20, 40, 60, 80]],
    [190, [100, 120]],
  ]);
});
