import { setImmediate, setTimeout } from "node:timers/promises";
import { WebSocketServer } from "ws";
import { type AdmitMqtt, gameOfPath, type Peer } from "../access/grant.ts";
import type { Devices } from "../fleet/devices.ts";
import { loadSteadyClock } from "../recordings/clock-jumps.ts";
import { AedesHandshakes } from "./aedes/handshakes.ts";
import type { Broker, BrokerParts } from "./broker.ts";
import { Client } from "./client.ts";
import { Logins } from "./logins.ts";
import { Publishes } from "./publishes.ts";
import { refusals } from "./refusals.ts";
import { propertiesFault, Router } from "./router.ts";
import { aged } from "./state/kept-message.ts";
import { Retained } from "./state/retained.ts";
import { MqttSessions } from "./state/sessions.ts";
import { Wills } from "./state/wills.ts";
import { Subscribes } from "./subscribes.ts";
import { Arrivals } from "./wire/arrivals.ts";
import { Congestion } from "./wire/congestion.ts";
import { Connection } from "./wire/connection.ts";
import { withCutFrames } from "./wire/frame-cutter.ts";
import { Reason } from "./wire/reasons.ts";
import { socketTransport, type Transport, webSocketTransport } from "./wire/transport.ts";
import { propertiesBytes } from "./wire/write-properties.ts";

/** How many connections past the limit may wait for their refusal. More are dropped without an answer. */
const MAX_STRANGERS = 1000;
const CLOSE_WAIT_MS = 2000;

export interface BrokerOptions extends BrokerParts {
  admit: AdmitMqtt;
  /** Without this, no device counts as away. */
  devices?: Pick<Devices, "get" | "isLive">;
}

export async function startBroker(options: BrokerOptions): Promise<Broker> {
  const { store, limits, problems, devices } = options;
  const now = await loadSteadyClock(store, options.recorder.clock);
  const sessions = new MqttSessions(store, now);
  const isConnected = (clientId: string): boolean => sessions.get(clientId)?.connection !== undefined;
  const retained = new Retained(store, {
    maxBytes: limits.maxRetainedBytes,
    now,
    isLive: (key) => devices?.isLive(key) ?? true,
    lastSeen: (key) => devices?.get(key)?.clock.lastSeen,
    isConnected,
  });
  const router = new Router(options, sessions, retained, now);
  const wills = new Wills(store, now, (will, source) => router.routeWill(will, source));
  sessions.onEnd = (clientId) => wills.fire(clientId);
  sessions.onUnclaimed = (deliveries) => router.reassign(deliveries);
  await Promise.all([retained.load(), sessions.load(), wills.load()]);
  sessions.start();
  wills.start((clientId) => sessions.get(clientId) !== undefined);

  const aedes = await AedesHandshakes.start();
  const logins = new Logins(options, sessions, wills);
  const publishes = new Publishes(options, router);
  const subscribes = new Subscribes(problems, sessions, router);

  const connections = new Set<Connection>();
  const parts = { limits, problems, congestion: new Congestion(store), arrivals: new Arrivals() };
  function connect(transport: Transport, peer: Peer): void {
    const connection = new Connection(transport, peer, parts);
    if (connections.size >= limits.maxConnections + MAX_STRANGERS) {
      connection.refuse({ code: Reason.quotaExceeded, message: refusals.connections(limits) });
    }
    if (connection.destroyed || aedes.closed) return void connection.abort();
    connections.add(connection);
    connection.once("gone", () => connections.delete(connection));
    new Client(connection, { aedes, logins, publishes, subscribes });
  }

  const webSockets = new WebSocketServer({ noServer: true, clientTracking: false });

  return {
    accept: (socket) => connect(socketTransport(socket), { address: socket.remoteAddress ?? "" }),
    upgrade(request, socket, head) {
      // `ws` does this only for a socket that it is given bare.
      request.socket.setNoDelay(true).setTimeout(0);
      const { socket: tcp, headers, url } = request;
      const peer = { address: tcp.remoteAddress ?? "", cookie: headers.cookie, game: gameOfPath(url) };
      webSockets.handleUpgrade(request, withCutFrames(socket, head), Buffer.alloc(0), (webSocket) =>
        connect(webSocketTransport(webSocket), peer),
      );
    },
    async publish({ topic, qos, retain, payload, properties }, by = "console") {
      const message = { topic, qos, retain, payload, properties };
      const bytes = payload.length + (properties ? propertiesBytes(properties) : 0);
      if (bytes > limits.maxPacketBytes) throw new Error(refusals.messageSize(limits));
      const refusal = propertiesFault(properties) ?? router.refusal(message)?.message;
      if (refusal) throw new Error(refusal);
      await router.route(message, { via: "console", name: by });
    },
    relay: (message, source) => router.relay(message, source),
    announce: (topic, payload) => router.distribute({ topic, payload, qos: 0, retain: false }),
    isWatched: (topic) => sessions.index.subscribersOf(topic).some(({ session }) => session.connection),
    isNamed: (topic) =>
      sessions.index.subscribersOf(topic).some(({ session }) => session.connection && session.subscriptions.has(topic)),
    subscribers: (topic) => [...new Set(sessions.index.subscribersOf(topic).map(({ session }) => session.clientId))],
    filters: () => sessions.filters(),
    isConnected,
    async retained(filter) {
      const found = new Map(retained.matching(filter).map((message) => [message.topic, message]));
      for await (const page of retained.shelf.matching(filter)) {
        for (const message of page) if (!found.has(message.topic)) found.set(message.topic, message);
      }
      return Array.from(found.values(), (message) => aged(message, now));
    },
    unshelve: (key) => retained.unshelve(key),
    beforeSubscribe: (listener) => void subscribes.listeners.push(listener),
    get connections() {
      return logins.count;
    },
    async close() {
      logins.closeAll();
      await new Promise<void>((resolve) => aedes.close(resolve));
      for (const part of [retained, sessions, wills]) part.close();
      for (const connection of connections) connection.destroy();
      // The last acknowledgements go out if the disk allows. A client that is slow to hang up is not waited for.
      await Promise.race([store.committed(), setTimeout(CLOSE_WAIT_MS, undefined, { ref: false })]);
      await setImmediate();
      for (const connection of connections) connection.abort();
    },
  };
}
