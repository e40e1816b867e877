import { EventEmitter } from "node:events";
import type { Client } from "aedes";
import type { PublishPacket } from "../wire/packets.ts";

/** The console's side of one client, which Aedes calls. */
export interface Host {
  /** Sends the answer to the CONNECT, and returns whether the client is admitted. */
  logIn(): boolean;
  /** Called once Aedes can take the packets that follow the CONNECT. */
  ready(): void;
  /** Returns whether Aedes should acknowledge the message. If so, `isUnreleased` must hold for one at QoS 2. */
  accept(packet: PublishPacket): boolean;
  isUnreleased(messageId: number): boolean;
  release(messageId: number): void;
  /** Sends a part of a PUBREC, PUBCOMP or PINGRESP. Their 3.1.1 form also means success in MQTT 5. */
  write(bytes: Uint8Array): void;
  /** `fault` is given if the client broke a rule. */
  close(fault?: Error): void;
}

/** A stand-in for a client's socket, for Aedes. It never makes Aedes wait, and gives its parser nothing to read. */
export class Stream extends EventEmitter {
  readonly host: Host;
  /** Until this is set, writes are dropped. Aedes writes only a 3.1.1 CONNACK by then, and the host sends its own. */
  ready = false;
  destroyed = false;

  constructor(host: Host) {
    super();
    this.host = host;
  }

  read(): null {
    return null;
  }

  write(bytes: Uint8Array): boolean {
    if (this.ready) this.host.write(bytes);
    return true;
  }

  destroy(fault?: Error): void {
    if (this.destroyed) return;
    this.destroyed = true;
    this.host.close(fault);
  }
}

export const streamOf = (client: Client): Stream => client.conn as unknown as Stream;
