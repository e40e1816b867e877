import { generate } from "mqtt-packet";
import { expect, onTestFinished, test, vi } from "vitest";
import { defaultLimits } from "../../../shared/protocol/limits.ts";
import { modelStore } from "../../../tests/support/model-store.ts";
import { Problems } from "../../problems.ts";
import { Arrivals, Sender } from "./arrivals.ts";
import { Congestion } from "./congestion.ts";
import { Connection } from "./connection.ts";
import { Reason } from "./reasons.ts";
import type { Transport } from "./transport.ts";

test.each([
  [5, 0, 2],
  [5, 10, 12],
  [5, 100, 61],
  [4, 10, 2],
] as const)(
  "a dismissed client of level %i that sends for %i s more is cut off after %i s",
  (level, sends, cutAfter) => {
    vi.useFakeTimers();
    onTestFinished(() => void vi.useRealTimers());
    let receive = (_bytes: Buffer): void => {};
    const [destroy, other] = [vi.fn(), vi.fn()];
    const listen: Transport["listen"] = ({ data }) => (receive = data);
    const transport = { listen, destroy, send: other, pause: other, resume: other, end: other, bufferedBytes: 0 };
    const congestion = new Congestion(modelStore());
    const parts = { limits: defaultLimits, problems: new Problems(), congestion, arrivals: new Arrivals() };
    const connection = new Connection(transport, { address: "here" }, parts);
    receive(generate({ cmd: "connect", protocolVersion: level, clientId: "a" }));
    connection.read();
    connection.open(0);
    connection.dismiss({ code: Reason.quotaExceeded, message: "Too much." });
    let seconds = 0;
    for (; destroy.mock.calls.length === 0; seconds++) {
      if (seconds <= sends) receive(Buffer.from([0x40, 2, 0, 1]));
      vi.advanceTimersByTime(1000);
    }
    expect(seconds).toBe(cutAfter);
  },
);

test("a login first takes the messages that wait to be gathered, so a takeover loses none", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const arrivals = new Arrivals();
  const parts = { limits: defaultLimits, problems: new Problems(), congestion: new Congestion(modelStore()), arrivals };
  const taken: string[] = [];
  function connect() {
    let receive = (_bytes: Buffer): void => {};
    const transport = { listen: ({ data }) => (receive = data), pause() {}, resume() {}, bufferedBytes: 0 };
    const connection = new Connection(transport, { address: "here" }, parts);
    connection.onPacket = ({ cmd }) => taken.push(cmd);
    receive(generate({ cmd: "connect", clientId: "a" }));
    vi.advanceTimersByTime(1);
    connection.open(0);
    return receive;
  }
  const send = connect();
  for (let i = 0; i < 1000; i++) arrivals.add(new Sender(() => {}), true);
  vi.advanceTimersByTime(2000);
  send(generate({ cmd: "publish", topic: "t", payload: "x", qos: 0, retain: false, dup: false }));
  vi.advanceTimersByTime(1);
  expect(taken).toEqual(["connect"]);
  connect();
  expect(taken).toEqual(["connect", "publish", "connect"]);
});
