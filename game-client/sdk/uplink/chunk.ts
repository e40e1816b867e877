import { decodeRecords, encodeRecords } from "../../../shared/protocol/records.ts";
import { isUpKind } from "../../../shared/protocol/registry.ts";
import type { Outgoing } from "./outgoing.ts";

// Packs messages into bytes, for the disk and for a long backlog. It reuses the record format: `topic` holds the kind,
// `id` the serial, and `retain` holds `standsAlone`.

export const toChunk = (messages: Pick<Outgoing, "kind" | "payload" | "standsAlone" | "serial">[]): Uint8Array =>
  encodeRecords(
    messages.map(({ kind, payload, standsAlone, serial }) => ({
      id: serial,
      time: 0,
      qos: 0,
      topic: kind,
      retain: standsAlone,
      payload,
    })),
  );

/** Throws if it is damaged. */
export const fromChunk = (bytes: Uint8Array): Outgoing[] =>
  decodeRecords(bytes).map(({ id: serial, topic: kind, payload, retain: standsAlone }) => {
    if (!isUpKind(kind)) throw new Error("its kind is unknown");
    // A copy: MQTT.js clones the whole buffer behind each payload that it sends.
    return { kind, payload: new Uint8Array(payload), standsAlone, serial, backlog: true, failures: 0 };
  });
