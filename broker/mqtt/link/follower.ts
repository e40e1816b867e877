import { type IPublishPacket, type Packet, Store as PacketStore } from "mqtt";
import type { BrokerParts } from "../broker.ts";
import { Congestion } from "../wire/congestion.ts";
import { dial, type Line } from "./dial.ts";
import type { Intake } from "./intake.ts";
import type { Address } from "./settings.ts";

/**
 * Dials the line on which the console subscribes, in a persistent session. Messages are taken without waiting for
 * the disk, and their acknowledgements are held until the commit; MQTT.js alone would wait once for each.
 */
export function dialFollower(address: Address, clientId: string, intake: Intake, parts: BrokerParts): Line {
  const { store, limits } = parts;
  const congestion = new Congestion(store);
  let cancelWait: (() => void) | undefined;
  const hold = (): void => line.output.holdUntil(store.committed());

  /** Once the line is closing, nothing more is stored, and so nothing more is acknowledged. */
  function receive({ topic, qos, retain, payload, messageId }: IPublishPacket, acknowledge: () => void): void {
    const message = { topic, qos, retain, payload: payload as Buffer };
    const take = (isOldNews = false): void => {
      if (line.client.disconnecting) return;
      if (!isOldNews) intake.take(message, messageId);
      if (qos > 0) hold();
      acknowledge();
    };
    if (!retain && !congestion.high) return void take();
    const ready = new Promise<void>((resolve) => {
      if (congestion.high) cancelWait = congestion.whenCleared(resolve);
      else resolve();
    });
    ready
      .then(() => retain && intake.isOldNews(message))
      .then(take)
      .catch((error: Error) => line.client.emit("error", error));
  }

  // MQTT.js sends PUBREC before it shows a QoS 2 message to anyone but its store, so that is where it is taken.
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

  const line = dial(address, limits.maxPacketBytes, { clientId, clean: false, incomingStore });
  line.client.handleMessage = (packet, done) => (packet.cmd === "publish" ? receive(packet, done) : done());
  line.client.on("packetreceive", (packet) => {
    if (packet.cmd === "connack" && !packet.returnCode) intake.begin(address.url, packet.sessionPresent);
  });
  line.client.on("close", () => cancelWait?.());
  return line;
}
