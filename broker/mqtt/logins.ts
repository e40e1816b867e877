import type { AuthenticateError, Client, ConnectPacket } from "aedes";
import { generate } from "mqtt-packet";
import type { AdmitMqtt, Grant } from "../access/grant.ts";
import type { BrokerParts } from "./broker.ts";
import { refusals } from "./refusals.ts";
import { topicRefusal } from "./router.ts";
import type { MqttSession } from "./state/session.ts";
import type { MqttSessions } from "./state/sessions.ts";
import type { Connection } from "./wire/connection.ts";

/** CONNACK return codes (MQTT 3.1.1, 3.2.2.3), and MQTT 5's for an unsupported version. */
const IDENTIFIER_REJECTED = 2;
const SERVER_UNAVAILABLE = 3;
const NOT_AUTHORIZED = 5;
const UNSUPPORTED_VERSION = 0x84;

/** One takeover is a client back from a dead connection. This many quick ones in a row are two clients. */
const FIGHT_TAKEOVERS = 3;
const QUICK_TAKEOVER_MS = 30_000;

/** A client that has logged in. */
export interface Login {
  client: Client;
  connection: Connection;
  grant: Grant;
  session: MqttSession;
  /** The monotonic time of the login, and how many quick takeovers led to it. */
  sinceMs: number;
  takeovers: number;
}

const refusal = (returnCode: number, message: string): AuthenticateError =>
  Object.assign(new Error(message), { returnCode });

/** Who is connected, and the rules for getting in. */
export class Logins {
  readonly #parts: BrokerParts & { admit: AdmitMqtt };
  readonly #sessions: MqttSessions;
  readonly #byClientId = new Map<string, Login & { endWatch(): void }>();

  constructor(parts: BrokerParts & { admit: AdmitMqtt }, sessions: MqttSessions) {
    this.#parts = parts;
    this.#sessions = sessions;
  }

  get count(): number {
    return this.#byClientId.size;
  }

  of(client: Client | null): Login | undefined {
    const login = client ? this.#byClientId.get(client.id) : undefined;
    return login?.client === client ? login : undefined;
  }

  /** Aedes answers MQTT 5 with a CONNACK of 3.1.1, which such a client may take for a malformed packet. */
  speaksVersion(connection: Connection, { protocolVersion }: ConnectPacket): boolean {
    if (protocolVersion !== 5) return true;
    const properties = { reasonString: refusals.mqtt5 };
    const connack = { cmd: "connack", sessionPresent: false, reasonCode: UNSUPPORTED_VERSION, properties } as const;
    connection.write(generate(connack, { protocolVersion }));
    connection.refuse(refusals.mqtt5);
    return false;
  }

  /** Gives the client its session, or returns why not. */
  enter(client: Client, connection: Connection, connect: ConnectPacket): AuthenticateError | undefined {
    const { admit, limits, problems, store } = this.#parts;
    let grant: Grant;
    try {
      grant = admit({ ...connection.peer, username: connect.username, password: connect.password?.toString() });
    } catch (error) {
      return refusal(NOT_AUTHORIZED, error instanceof Error ? error.message : String(error));
    }
    const will = connect.will?.topic;
    if (will !== undefined) {
      const fault = topicRefusal(will) ?? (grant.mayPublish(will) ? undefined : refusals.mayNotPublish(will));
      if (fault) return refusal(NOT_AUTHORIZED, `Its will was refused. ${fault}`);
    }
    // [MQTT-3.1.2-14], which the parser does not check.
    if ((connect.will?.qos ?? 0) > 2) return refusal(NOT_AUTHORIZED, refusals.willQos);
    // A fleet that reconnects all through a full disk would pile up wills without end.
    if (will !== undefined && store.usage().state === "diskFull") return refusal(SERVER_UNAVAILABLE, refusals.diskFull);
    // [MQTT-3.1.3-8]. Aedes would keep a session under an id of its own making, which nobody could resume.
    if (!connect.clientId && !client.clean) return refusal(IDENTIFIER_REJECTED, refusals.noClientId);
    const previous = this.#byClientId.get(client.id);
    const owner = this.#sessions.get(client.id)?.owner ?? grant.owner;
    // Without this way out, a session whose token is gone would hold its client id for ever.
    const clearsAbandoned = !previous && client.clean && grant.role === "operator";
    if (owner !== grant.owner && !clearsAbandoned) return refusal(IDENTIFIER_REJECTED, refusals.foreignClientId);
    if (!previous && this.count >= limits.maxConnections) {
      return refusal(SERVER_UNAVAILABLE, refusals.connections(limits));
    }

    const sinceMs = performance.now();
    const takeovers = previous && sinceMs - previous.sinceMs < QUICK_TAKEOVER_MS ? previous.takeovers + 1 : 0;
    if (takeovers >= FIGHT_TAKEOVERS) problems.report(client.id, refusals.idFight);
    // Aedes would close it later, after which its will could follow the new client's messages, or erase its will.
    if (previous) this.#close(previous);

    const session = this.#sessions.enter(client.id, grant.owner, !client.clean);
    session.connection = connection;
    for (const filter of session.subscriptions.keys()) {
      if (!grant.maySubscribe(filter)) this.#sessions.unsubscribe(session, filter);
    }
    const endWatch = grant.onRevoked(() => connection.refuse(refusals.revoked));
    const login = { client, connection, grant, session, sinceMs, takeovers, endWatch };
    this.#byClientId.set(client.id, login);
    connection.once("close", () => this.#close(login));
    return undefined;
  }

  /** Closes every client, which fires their wills. */
  closeAll(): void {
    for (const login of this.#byClientId.values()) this.#close(login);
  }

  #close(login: Login & { endWatch(): void }): void {
    const { client, session } = login;
    if (this.#byClientId.get(client.id) !== login) return;
    client.close();
    this.#byClientId.delete(client.id);
    login.endWatch();
    this.#sessions.leave(session);

    const { limits, problems } = this.#parts;
    const [longestAway] = this.#sessions.offline;
    if (longestAway && this.#sessions.offline.size > limits.maxConnections) {
      this.#sessions.remove(longestAway);
      problems.report(longestAway.clientId, refusals.sessionDropped(limits));
    }
  }
}
