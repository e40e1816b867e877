import { afterEach, expect, test, vi } from "vitest";
import { GenerationSize } from "./generation-size.ts";

const MB = 1024 * 1024;
afterEach(() => void vi.useRealTimers());

function sizeAfter({ capMb = 10_240, roomMb = Infinity, sessions = 1000, mbPerSecond = 5 }) {
  const size = new GenerationSize(capMb * MB);
  size.roomBytes = () => roomMb * MB;
  size.follow({ bytes: mbPerSecond * MB, openedAt: 0, storedAt: 1000, continuedSessions: sessions });
  return size;
}

test.each([
  ["twenty seconds of a fleet", {}, 100],
  ["no more than 128 MB", { sessions: 5000, mbPerSecond: 50 }, 128],
  ["no more than a twelfth of the cap", { capMb: 600 }, 50],
  ["no more than the cap has room for now", { roomMb: 40 }, 40],
  ["the usual size if there is no room at all", { capMb: 320, roomMb: -5 }, 10],
  ["the usual size in a flood from a few sessions", { sessions: 20, mbPerSecond: 100 }, 32],
])("a generation may take %s", (_, fleet, mb) => {
  expect(sizeAfter(fleet).mostBytes).toBe(mb * MB);
});

test("a fleet that has gone is given no more room", () => {
  vi.useFakeTimers();
  const size = sizeAfter({});
  vi.advanceTimersByTime(61_000);
  expect([size.wantedBytes, size.mostBytes]).toEqual([0, 32 * MB]);
});
