import { type DeviceKey, devicePath, type SessionKey, sessionPath } from "../../shared/protocol/topics.ts";

export const deviceAddress = (key: DeviceKey): string => `/devices/${devicePath(key)}`;

export const sessionAddress = (key: SessionKey, t?: number): string =>
  `/sessions/${sessionPath(key)}${t === undefined ? "" : `?t=${t}`}`;
