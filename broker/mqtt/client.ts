import { randomUUID } from "node:crypto";
import type { AedesHandshakes, Handshakes } from "./aedes/handshakes.ts";
import type { Host } from "./aedes/stream.ts";
import type { Login, Logins } from "./logins.ts";
import type { Publishes } from "./publishes.ts";
import { refusals } from "./refusals.ts";
import type { Subscribes } from "./subscribes.ts";
import { isTopic } from "./topic-rules.ts";
import type { Connection } from "./wire/connection.ts";
import type { ClientPacket, ConnectPacket, PublishPacket } from "./wire/packets.ts";
import { Reason } from "./wire/reasons.ts";

export interface ClientParts {
  aedes: AedesHandshakes;
  logins: Logins;
  publishes: Publishes;
  subscribes: Subscribes;
}

/** Passes each packet of one connection to the part that handles it, and answers Aedes' calls about that client. */
export class Client implements Host {
  readonly #connection: Connection;
  readonly #parts: ClientParts;
  readonly #handshakes: Handshakes;
  #connect?: { packet: ConnectPacket; clientId: string };
  #login?: Login;

  constructor(connection: Connection, parts: ClientParts) {
    this.#connection = connection;
    this.#parts = parts;
    this.#handshakes = parts.aedes.serve(this);
    connection.onPacket = (packet) => this.#take(packet);
    connection.once("close", () => this.#handshakes.close());
  }

  logIn(): boolean {
    const connect = this.#connect;
    this.#connect = undefined;
    if (!connect || this.#connection.destroyed) return false;
    this.#login = this.#parts.logins.enter(this.#connection, connect.packet, connect.clientId);
    return this.#login !== undefined;
  }

  ready(): void {
    if (this.#login) this.#parts.logins.open(this.#login);
  }

  accept(packet: PublishPacket): boolean {
    return this.#login !== undefined && this.#parts.publishes.take(this.#login, packet);
  }

  isUnreleased(messageId: number): boolean {
    return this.#login?.session.unreleased.has(messageId) ?? false;
  }

  release(messageId: number): void {
    this.#login?.session.setUnreleased(messageId);
  }

  write(bytes: Uint8Array): void {
    this.#connection.write(bytes);
  }

  /** After the login, the only fault that Aedes can find is an invalid topic. */
  close(fault?: Error): void {
    const code = this.#login ? Reason.topicNameInvalid : Reason.protocolError;
    if (fault) this.#connection.refuse({ code, message: refusals.protocol(fault) });
    else this.#connection.destroy();
  }

  #take(packet: ClientPacket): void {
    if (packet.cmd === "connect") {
      this.#connect = { packet, clientId: packet.clientId || `playtwin-${randomUUID()}` };
      this.#handshakes.connect(this.#connect.clientId);
    } else if (this.#login) {
      this.#dispatch(this.#login, packet);
    }
  }

  /** Below QoS 2 there is no handshake for Aedes to run, and its steps would cost a fifth of the broker's time. */
  #publish(login: Login, packet: PublishPacket): void {
    if (packet.qos === 2 || !isTopic(packet.topic)) this.#handshakes.take(packet);
    else if (this.#parts.publishes.take(login, packet) && packet.qos === 1) this.#connection.puback(packet.messageId);
  }

  #dispatch(login: Login, packet: Exclude<ClientPacket, ConnectPacket>): void {
    const { logins, subscribes } = this.#parts;
    const { outbox } = login.session;
    switch (packet.cmd) {
      case "publish":
        return void this.#publish(login, packet);
      case "pingreq":
        return void this.#handshakes.take(packet);
      case "puback":
      case "pubcomp":
        return void outbox.finish(packet.messageId);
      case "pubrec":
        // A failure ends the handshake (MQTT 5, 4.3.3).
        return void (packet.failed ? outbox.finish(packet.messageId) : outbox.release(packet.messageId));
      case "pubrel":
        // A PUBREL that is repeated after a lost PUBCOMP succeeds too. MQTT.js would take "not found" as a failure.
        return void this.#handshakes.take(packet);
      case "subscribe":
        return void subscribes.subscribe(login, packet);
      case "unsubscribe":
        return void subscribes.unsubscribe(login, packet);
      case "disconnect":
        return void logins.disconnect(login, packet);
    }
  }
}
