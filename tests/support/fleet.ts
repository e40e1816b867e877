import { expect, onTestFinished } from "vitest";
import type { Api } from "../../shared/api/client.ts";
import { sendCommand } from "../../shared/api/commands.ts";
import { getResolved } from "../../shared/api/config.ts";
import type { DeviceKey } from "../../shared/protocol/topics.ts";
import type { TestConsole } from "./console.ts";
import { PlainDevice } from "./plain-device.ts";

/** Connects a device that is dropped when the test ends. */
export function joinFleet(server: TestConsole, setup: PlainDevice["setup"]): Promise<PlainDevice> {
  const device = new PlainDevice(setup);
  onTestFinished(() => device.drop());
  return device.connect(server.mqttUrl);
}

/** Resolves once a device's config state, and whatever else is given, is as expected. */
export const reaches = (api: Api, key: DeviceKey, expected: object): Promise<void> =>
  expect.poll(() => api(getResolved, { params: key })).toMatchObject(expected);

/**
 * Resolves once a device has all that the console decided to send it so far: a command waits for the same
 * greeting as config does, and travels behind it.
 */
export async function caughtUp(api: Api, device: PlainDevice): Promise<void> {
  const { id } = await api(sendCommand, { params: device.key, body: { name: "barrier" } });
  await expect.poll(() => device.commands.at(-1)?.id).toBe(id);
  device.commands.pop();
  await device.send("result", { id, ok: true });
}
