import { beforeEach, expect, test } from "vitest";
import { defaultLimits } from "../../shared/protocol/limits.ts";
import { payloadOptions } from "./payload-options.ts";
import { readMessage } from "./read-message.ts";
import { Stamper } from "./stamper.ts";

const START = Date.UTC(2027, 0, 2, 12);
const MINUTE = 60_000;
let stamper;

beforeEach(() => {
  stamper = new Stamper();
});

function send(afterMs, kind, json) {
  const payload = Buffer.from(typeof json === "string" ? json : JSON.stringify(json));
  const message = { time: START + afterMs, topic: `playtwin/v1/up/g/d/${kind}`, qos: 1, retain: false, payload };
  const content = readMessage(message, payloadOptions(defaultLimits));
  stamper.stamp(message, content);
  return { session: message.session, t: message.t, fault: content.fault };
}

const current = () => stamper.clocks.get("g/d")?.session;

test("a device that names no session gets one, timed by arrival, and a new one after 30 silent minutes", () => {
  expect(send(0, "event", { name: "a" })).toEqual({ session: "20270102-120000Z", t: 0 });
  expect(send(29 * MINUTE, "event", { name: "b" })).toEqual({ session: "20270102-120000Z", t: 29 * MINUTE });
  expect(send(59 * MINUTE, "event", { name: "c" })).toEqual({ session: "20270102-125900Z", t: 0 });
});

test("a message without t is placed by the least delayed message of its session", () => {
  send(5000, "status", { session: "s", t: 0, online: true });
  send(5100, "event", { session: "s", t: 5000, name: "prompt" });
  send(9000, "event", { session: "s", t: 1000, name: "backlog" });
  expect(send(10_100, "status", { session: "s", online: false }).t).toBe(10_000);
});

test("the current session is that of the last online status, whatever backlog follows", () => {
  send(0, "status", { session: "new", online: true });
  send(1, "event", { session: "old", name: "backlog" });
  send(2, "status", { session: "older", online: false });
  expect(current()).toBe("new");
  expect(send(3, "event", { name: "a" }).session).toBe("new");
});

test("a late copy of an online status does not bring its session back, but a new one does", () => {
  send(0, "status", { session: "first", seq: 0, online: true });
  send(1, "status", { session: "second", seq: 0, online: true });
  send(2, "status", { session: "first", seq: 0, online: true });
  expect(current()).toBe("second");
  send(3, "status", { session: "first", seq: 1, online: true });
  expect(current()).toBe("first");
});

test("a status that names no session does not hide the telemetry that names one", () => {
  send(0, "status", { online: true });
  send(1, "event", { session: "named", name: "a" });
  expect(send(2, "status", { online: true }).session).toBe("named");
});

test("without a status, the current session is the one that appeared last", () => {
  send(0, "event", { session: "first", name: "a" });
  send(1, "event", { session: "second", name: "a" });
  send(2, "event", { session: "first", name: "late" });
  expect(current()).toBe("second");
});

test("an unreadable payload starts no device and no session", () => {
  expect(send(0, "board", "{").fault).toMatch(/Unreadable board payload/);
  expect(current()).toBeUndefined();
  send(1, "event", { session: "s", name: "a" });
  expect(send(11, "board", { session: "other", cols: 0 })).toMatchObject({ session: "s", t: 10 });
  expect(current()).toBe("s");
});
