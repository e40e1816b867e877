import { randomBytes } from "node:crypto";

const PREFIX = "playtwinLink";

/** Makes 22 letters and digits. With the publisher's suffix that is 23, which every broker must take [MQTT-3.1.3-5]. */
export const newLinkClientId = (): string => `${PREFIX}${randomBytes(5).toString("hex")}`;

/** Messages from one upstream link are never sent to another, so that consoles which follow each other make no loop. */
export const isLinkClientId = (clientId: string): boolean => clientId.startsWith(PREFIX);
