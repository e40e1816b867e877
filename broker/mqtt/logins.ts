import type { AdmitMqtt, Grant } from "../access/grant.ts";
import type { BrokerParts } from "./broker.ts";
import { refusals } from "./refusals.ts";
import type { MqttSession } from "./state/session.ts";
import type { MqttSessions } from "./state/sessions.ts";
import type { Wills } from "./state/wills.ts";
import { mayJoin, topicRefusal } from "./topic-rules.ts";
import { connack } from "./wire/answers.ts";
import type { Connection } from "./wire/connection.ts";
import { type ConnectPacket, type DisconnectPacket, SERVER_TERMS, type Will } from "./wire/packets.ts";
import { PublishWriter } from "./wire/publish-writer.ts";
import { notAllowed, Reason, type Refusal } from "./wire/reasons.ts";

/** One takeover is a client back from a dead connection. This many quick ones mean that two clients share an id. */
const FIGHT_TAKEOVERS = 3;
const QUICK_TAKEOVER_MS = 30_000;
const MAX_KEEP_ALIVE_SECONDS = 65_535;

/** A client that has logged in. */
export interface Login {
  connection: Connection;
  grant: Grant;
  session: MqttSession;
  keepAliveSeconds: number;
  /** The monotonic time of the login, and how many quick takeovers led to it. */
  sinceMs: number;
  takeovers: number;
  endWatch(): void;
}

/** Who is connected, and the rules for getting in. */
export class Logins {
  readonly #parts: BrokerParts & { admit: AdmitMqtt };
  readonly #sessions: MqttSessions;
  readonly #wills: Wills;
  readonly #byClientId = new Map<string, Login>();

  constructor(parts: BrokerParts & { admit: AdmitMqtt }, sessions: MqttSessions, wills: Wills) {
    this.#parts = parts;
    this.#sessions = sessions;
    this.#wills = wills;
  }

  get count(): number {
    return this.#byClientId.size;
  }

  /** Answers a CONNECT: gives the client its session, or refuses it. `clientId` is its own, or one assigned to it. */
  enter(connection: Connection, connect: ConnectPacket, clientId: string): Login | undefined {
    const { admit, problems, store } = this.#parts;
    let grant: Grant;
    try {
      grant = admit({ ...connection.peer, username: connect.username, password: connect.password });
    } catch (error) {
      const message = error instanceof Error ? error.message : String(error);
      return void connection.refuse({ code: Reason.notAuthorized, message });
    }
    const refusal = this.#willRefusal(connect.will, grant) ?? this.#refusal(connect, clientId, grant);
    if (refusal) return void connection.refuse(refusal);

    const previous = this.#byClientId.get(clientId);
    const sinceMs = performance.now();
    const takeovers = previous && sinceMs - previous.sinceMs < QUICK_TAKEOVER_MS ? previous.takeovers + 1 : 0;
    if (takeovers >= FIGHT_TAKEOVERS) problems.report(clientId, refusals.idFight);
    // Close the old client now, so that its will comes before the new client's messages.
    if (previous) this.#close(previous, { code: Reason.sessionTakenOver, message: refusals.takenOver });

    const session = this.#sessions.enter(clientId, grant.owner, connect, connection);
    for (const filter of session.subscriptions.keys()) {
      if (!mayJoin(grant, filter)) this.#sessions.unsubscribe(session, filter);
    }
    if (this.#wills.set(clientId, connect.will)) connection.output.holdUntil(store.committed());
    const keepAliveSeconds = this.#keepAliveSeconds(connect);
    const endWatch = grant.onRevoked(() =>
      connection.refuse({ code: Reason.notAuthorized, message: refusals.revoked }),
    );
    const login = { connection, grant, session, keepAliveSeconds, sinceMs, takeovers, endWatch };
    this.#byClientId.set(clientId, login);
    connection.once("close", () => this.#close(login));
    connection.accept(this.#connack(login, connect));
    return login;
  }

  /** Starts a client's deliveries, and lets in its packets. */
  open({ connection, session, keepAliveSeconds }: Login): void {
    if (connection.destroyed) return;
    const { output, terms } = connection;
    const onTooLarge = (): void => this.#parts.problems.report(connection.name, refusals.tooLargeFor(terms));
    session.bytesExemptFromLimit = session.outbox.bytes;
    session.outbox.attach(new PublishWriter(output, terms, onTooLarge));
    connection.open(keepAliveSeconds * 1000);
  }

  /** Takes a client's DISCONNECT. */
  disconnect({ connection, session }: Login, { normal, expirySeconds }: DisconnectPacket): void {
    if (expirySeconds && session.expirySeconds === 0) {
      throw notAllowed("its DISCONNECT gives a session expiry interval, but its CONNECT gave none");
    }
    if (expirySeconds !== undefined) session.setExpiry(expirySeconds);
    if (normal) this.#wills.set(session.clientId, undefined);
    connection.destroy();
  }

  /** Closes every client, which fires their wills. */
  closeAll(): void {
    const refusal = { code: Reason.serverShuttingDown, message: refusals.stopping };
    for (const login of this.#byClientId.values()) this.#close(login, refusal);
  }

  #willRefusal(will: Will | undefined, grant: Grant): Refusal | undefined {
    if (!will) return undefined;
    const forbidden = { code: Reason.notAuthorized, message: refusals.mayNotPublish(will.topic) };
    const refusal = topicRefusal(will.topic) ?? (grant.mayPublish(will.topic) ? undefined : forbidden);
    if (refusal) return { ...refusal, message: `Its will was refused. ${refusal.message}` };
    // Refuse wills while the disk is full, or a fleet that keeps reconnecting would pile them up in memory.
    const diskFull = this.#parts.store.usage().state === "diskFull";
    return diskFull ? { code: Reason.serverUnavailable, message: refusals.diskFull } : undefined;
  }

  #refusal(connect: ConnectPacket, clientId: string, grant: Grant): Refusal | undefined {
    const { limits } = this.#parts;
    if (connect.authenticationMethod !== undefined) {
      return { code: Reason.badAuthenticationMethod, message: refusals.authenticationMethod };
    }
    // Only MQTT 5 can tell a client the id under which to resume ([MQTT-3.1.3-8] in 3.1.1).
    if (!connect.clientId && !connect.cleanStart && connect.terms.version < 5) {
      return { code: Reason.clientIdNotValid, message: refusals.noClientId };
    }
    const takesOver = this.#byClientId.has(clientId);
    const owner = this.#sessions.get(clientId)?.owner ?? grant.owner;
    // An operator may clear the session, or one whose token is gone would hold its client id for ever.
    const clearsAbandoned = !takesOver && connect.cleanStart && grant.role === "operator";
    if (owner !== grant.owner && !clearsAbandoned) {
      return { code: Reason.clientIdNotValid, message: refusals.foreignClientId };
    }
    if (takesOver || this.count < limits.maxConnections) return undefined;
    return { code: Reason.quotaExceeded, message: refusals.connections(limits) };
  }

  /** The keep-alive to use. Only an MQTT 5 client can be told to use a different one than it asked for. */
  #keepAliveSeconds({ terms, keepAliveSeconds: asked }: ConnectPacket): number {
    const most = Math.min(Math.ceil(this.#parts.limits.maxKeepAliveSeconds), MAX_KEEP_ALIVE_SECONDS);
    return terms.version === 5 && most > 0 && (asked === 0 || asked > most) ? most : asked;
  }

  #connack({ session, keepAliveSeconds }: Login, connect: ConnectPacket): Buffer {
    const { terms } = connect;
    return connack(terms, session.resumed, {
      ...SERVER_TERMS,
      maximumPacketSize: Math.floor(Math.min(this.#parts.limits.maxPacketBytes, 0xffff_ffff)),
      ...(connect.clientId ? {} : { assignedClientIdentifier: session.clientId }),
      ...(keepAliveSeconds === connect.keepAliveSeconds ? {} : { serverKeepAlive: keepAliveSeconds }),
    });
  }

  #close(login: Login, why?: Refusal): void {
    const { connection, session } = login;
    if (this.#byClientId.get(session.clientId) !== login) return;
    if (why) connection.dismiss(why);
    this.#byClientId.delete(session.clientId);
    login.endWatch();
    this.#sessions.leave(session);
    this.#wills.countDown(session.clientId);

    const { limits, problems } = this.#parts;
    const [longestAway] = this.#sessions.offline;
    if (longestAway && this.#sessions.offline.size > limits.maxConnections) {
      this.#sessions.remove(longestAway);
      problems.report(longestAway.clientId, refusals.sessionDropped(limits));
    }
  }
}
