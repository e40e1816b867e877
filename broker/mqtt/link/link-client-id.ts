import { randomBytes } from "node:crypto";

const PREFIX = "playtwinLink";

/** Letters and digits, 22 of them, so that with one more it is an id that every broker must take [MQTT-3.1.3-5]. */
export const newLinkClientId = (): string => `${PREFIX}${randomBytes(5).toString("hex")}`;

/** What one link brought is never handed to another, so consoles that follow each other make no loop. */
export const isLinkClientId = (clientId: string): boolean => clientId.startsWith(PREFIX);
