import type { IConnackPacket } from "mqtt";
import { turnsDownVersion5 } from "../../../shared/protocol/broker-terms.ts";
import type { Qos } from "../../../shared/protocol/message.ts";

/** What a connection asks of the broker. */
export interface Login {
  /** MQTT 3.1.1 or 5. */
  version: 4 | 5;
  maxQos: Qos;
  retainsWill: boolean;
  /** Whether to subscribe to `detail`. False for a broker that ends the connection when it denies that subscription. */
  hearsDetail: boolean;
}

const RETAIN_NOT_SUPPORTED = 0x9a;
const QOS_NOT_SUPPORTED = 0x9b;

/** A more modest login to try after a broker was reached but turned the device down. Undefined if there is none. */
export function lesserLogin(login: Login, connack?: IConnackPacket): Login | undefined {
  if (login.version === 5 && turnsDownVersion5(connack)) return { ...login, version: 4 };
  // At this point both codes can only be about the will.
  if (connack?.reasonCode === RETAIN_NOT_SUPPORTED && login.retainsWill) return { ...login, retainsWill: false };
  if (connack?.reasonCode === QOS_NOT_SUPPORTED && login.maxQos > 0) return { ...login, maxQos: 0 };
  // The broker took the login but not the subscription. Some refuse one at QoS 2, hang up on it, or never answer.
  const isLoggedIn = connack && !(connack.reasonCode ?? connack.returnCode);
  const askedQos2 = login.maxQos === 2 && connack?.properties?.maximumQoS === undefined;
  return isLoggedIn && askedQos2 ? { ...login, maxQos: 1 } : undefined;
}
