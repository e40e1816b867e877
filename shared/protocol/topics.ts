import { z } from "zod";

export const ROOT = "playtwin/v1/";
const ID_CHARS = "[A-Za-z0-9_-]{1,64}";
const ID = new RegExp(`^${ID_CHARS}$`);
const TOPIC = new RegExp(`^${ROOT}(up|down)/(${ID_CHARS})/(${ID_CHARS})/([^/]+)$`);
export const ID_RULE = "must be 1 to 64 characters of A-Z a-z 0-9 _ -";

export const isId = (text: string): boolean => ID.test(text);
export const idSchema = z.string().regex(ID, ID_RULE);

export const REPLAY_INFIX = "-replay-";
const REPLAY_SUFFIX = new RegExp(`${REPLAY_INFIX}[0-9a-f]{8}$`);

/** The id under which a device is replayed. `nonce` is 8 hexadecimal digits, and the whole fits an id's 64 characters. */
export const replayIdOf = (device: string, nonce: string): string => `${device.slice(0, 44)}${REPLAY_INFIX}${nonce}`;
export const isReplayId = (device: string): boolean => REPLAY_SUFFIX.test(device);
/** As much of the replayed device's id as a replay's id holds. */
export const originalIdOf = (replayId: string): string => replayId.replace(REPLAY_SUFFIX, "");

export interface DeviceKey {
  game: string;
  device: string;
}

export interface SessionKey extends DeviceKey {
  session: string;
}

export interface TopicParts extends DeviceKey {
  way: "up" | "down";
  kind: string;
}

export const devicePath = (key: DeviceKey): string => `${key.game}/${key.device}`;
export const sessionPath = (key: SessionKey): string => `${devicePath(key)}/${key.session}`;
export function sessionKeyOf(path: string): SessionKey {
  const [game = "", device = "", session = ""] = path.split("/");
  return { game, device, session };
}
export const upTopic = (key: DeviceKey, kind: string): string => `${ROOT}up/${devicePath(key)}/${kind}`;
export const downTopic = (key: DeviceKey, kind: string): string => `${ROOT}down/${devicePath(key)}/${kind}`;

/** True for any topic under Playtwin's root, well formed or not. */
export const isPlaytwinTopic = (topic: string): boolean => topic.startsWith(ROOT);

/** The levels of a well-formed `up` or `down` topic. The kind is not checked. */
export function parseTopic(topic: string): TopicParts | undefined {
  const levels = TOPIC.exec(topic);
  return levels ? ({ way: levels[1], game: levels[2], device: levels[3], kind: levels[4] } as TopicParts) : undefined;
}

/** The console's own unrecorded topics. Only the console publishes here. */
export const CONSOLE_PREFIX = "$playtwin/";

/** Carries a device's readable `up` messages, stamped, in the form of `records.ts`. */
export const feedTopic = (key: DeviceKey, kind: string): string => `${CONSOLE_PREFIX}feed/${devicePath(key)}/${kind}`;

/** Nothing is published here. A subscription to just this topic asks a device for its detail. */
export const watchTopic = (key: DeviceKey): string => `${CONSOLE_PREFIX}watch/${devicePath(key)}`;

/** An empty message here says that the answers under `/api/{subject}` have changed. */
export const changedTopic = (subject: string): string => `${CONSOLE_PREFIX}changed/${subject}`;
