import { type IPublishPacket, type Packet, Store as PacketStore } from "mqtt";
import type { Publish } from "../../../shared/protocol/message.ts";
import type { Problems } from "../../problems.ts";
import type { Store } from "../../store/store.ts";
import { Congestion } from "../wire/congestion.ts";
import { packetBytes } from "../wire/packet-reader.ts";
import { type DialOptions, dial, type UpstreamConnection } from "./dial.ts";
import type { Intake } from "./intake.ts";
import type { Opened } from "./open-transport.ts";
import { publishedProperties } from "./published-properties.ts";
import { isMarkedLive } from "./subscriptions.ts";

/** As in 3.1.1, the session is asked to last for ever. A broker shortens that to its own limit. */
const NEVER_EXPIRES = { sessionExpiryInterval: 0xffff_ffff };

interface FollowerParts {
  url: string;
  intake: Intake;
  store: Store;
  problems: Problems;
  /** Whether a message without a retain flag is known to have been published without one. */
  keepsFlags(): boolean;
}

/**
 * Dials the connection on which the console subscribes, in a persistent session. Messages are taken without waiting for
 * the disk, and their acknowledgements are held until the commit; MQTT.js alone would wait once for each.
 */
export function dialFollower(opened: Opened, options: DialOptions, parts: FollowerParts): UpstreamConnection {
  const { url, intake, store, problems } = parts;
  /** The bytes of the packets that the client has yet to handle, and of the one that it handles. */
  const unread: Buffer[] = [];
  let current: Buffer | undefined;
  function onPackets(bytes: Buffer): void {
    for (let at = 0, end = 0; at < bytes.length; at = end) {
      end += packetBytes(bytes, at);
      unread.push(bytes.subarray(at, end));
    }
  }
  const congestion = new Congestion(store);
  let cancelWait: (() => void) | undefined;
  const hold = (): void => connection.output.holdUntil(store.committed());

  /** Once the connection is closing, messages are no longer stored, and so must not be acknowledged. */
  function receive(packet: IPublishPacket, acknowledge: () => void): void {
    const { topic, qos, retain, payload, messageId, properties } = packet;
    const message: Publish = { topic, qos, retain, payload: payload as Buffer };
    try {
      if (properties && current) message.properties = publishedProperties(current);
    } catch (fault) {
      problems.report(
        topic,
        `A message from the upstream broker is recorded without its properties: ${(fault as Error).message}.`,
      );
    }
    const isSeed = retain && !isMarkedLive(packet);
    const hasOwnFlag = isMarkedLive(packet) && (retain || parts.keepsFlags());
    const take = (isOldNews = false): void => {
      if (connection.client.disconnecting) return;
      if (!isOldNews) intake.take(message, hasOwnFlag, messageId);
      if (qos > 0) hold();
      acknowledge();
    };
    if (!isSeed && !congestion.high) return void take();
    const ready = new Promise<void>((resolve) => {
      if (congestion.high) cancelWait = congestion.whenCleared(resolve);
      else resolve();
    });
    ready
      .then(() => isSeed && intake.isOldNews(message))
      .then(take)
      .catch((error: Error) => connection.client.emit("error", error));
  }

  // MQTT.js sends PUBREC before it emits a QoS 2 message, so the message is taken in its packet store, which sees it
  // first.
  const incomingStore = new PacketStore();
  incomingStore.put = (packet: Packet, done) => {
    if (packet.cmd === "publish") receive(packet, done);
    return incomingStore;
  };
  incomingStore.get = ({ messageId = 0 }, done) => {
    intake.release(messageId);
    hold();
    done(undefined, { cmd: "pubrel", messageId });
    return incomingStore;
  };
  incomingStore.del = () => incomingStore;

  const version5 = options.protocolVersion === 5 && { properties: NEVER_EXPIRES, onPackets };
  const connection = dial(opened, { ...options, ...version5, clean: false, incomingStore });
  connection.client.handleMessage = (packet, done) => (packet.cmd === "publish" ? receive(packet, done) : done());
  connection.client.on("packetreceive", (packet) => {
    current = unread.shift();
    if (packet.cmd === "connack" && !(packet.reasonCode ?? packet.returnCode)) intake.begin(url, packet.sessionPresent);
  });
  connection.client.on("close", () => cancelWait?.());
  return connection;
}
