import { setTimeout } from "node:timers/promises";
import type { UpstreamState } from "../../../shared/api/console.ts";
import { topicMatcher } from "../../../shared/protocol/filters.ts";
import type { Publish, Qos } from "../../../shared/protocol/message.ts";
import type { Recorded } from "../../ingest/recorder.ts";
import type { Table } from "../../store/store.ts";
import type { Broker, BrokerParts } from "../broker.ts";
import { Congestion } from "../wire/congestion.ts";
import { type DialOptions, dial, type UpstreamConnection } from "./dial.ts";
import { Echoes } from "./echoes.ts";
import { dialFollower } from "./follower.ts";
import { Forwarder } from "./forwarder.ts";
import { Intake, isDownTopic } from "./intake.ts";
import { isLinkClientId, newLinkClientId } from "./link-client-id.ts";
import { negotiate } from "./negotiate.ts";
import { openTransport } from "./open-transport.ts";
import { type Address, isAddressOf, readAddresses, readFilters, type UpstreamOptions } from "./settings.ts";
import { isSigned, signed } from "./signature.ts";
import { Subscriptions } from "./subscriptions.ts";

const FIRST_RETRY_MS = 100;
/**
 * The longest wait between attempts. It is short while the broker is unreachable, because one that forgot the session
 * drops what devices send until the console is back. It is longer if the broker answers and refuses, because brokers
 * throttle or ban a client that logs in too often.
 */
const LAST_RETRY_MS = { unreachable: 500, answered: 5000 };
const CLOSE_WAIT_MS = 2000;

const NOT_FORWARDED =
  "Messages for devices could not be forwarded, because the link was down or behind. Config is sent again when it returns; repeat a command that got no result.";

const COPIED =
  "This data folder is a copy, so it follows the broker in a session of its own. What the broker queued for the original stays there. Two consoles must not both change a game's config.";

const notTaken = (reason: string): string =>
  `The upstream broker did not take this message (${reason}). Check its access rules and limits.`;

/** The console's session on the other broker. */
interface SavedSession {
  clientId: string;
  filters: string[];
  /**
   * True if all its subscriptions were made in MQTT 5. On Mosquitto, one made in 3.1.1 never passes on retain flags.
   */
  isOfVersion5?: boolean;
  /** The identity of the store that began the session, by which a copied data folder is noticed. */
  identity?: string;
}

/**
 * Keeps two connections to the other broker. It subscribes in a persistent session, so that a restart loses nothing,
 * and publishes in a clean one, so that a command cut off by an outage can never arrive long after its time.
 */
export class UpstreamLink {
  state: UpstreamState;
  readonly #parts: BrokerParts & { broker: Broker };
  readonly #addresses: Address[];
  readonly #filters: string[];
  readonly #matchers: ((topic: string) => boolean)[];
  readonly #maxQos: Qos;
  readonly #echoes: Echoes;
  readonly #intake: Intake;
  readonly #table: Table<SavedSession>;
  readonly #listeners: ((state: UpstreamState) => void)[] = [];
  readonly #closing = new AbortController();
  #session: SavedSession = { clientId: newLinkClientId(), filters: [] };
  #connections: UpstreamConnection[] = [];
  #forwarder?: Forwarder;
  #running?: Promise<void>;

  constructor(options: UpstreamOptions, parts: BrokerParts & { broker: Broker }) {
    this.#parts = parts;
    this.#addresses = readAddresses(options);
    this.#filters = readFilters(options.topics);
    this.#matchers = this.#filters.map(topicMatcher);
    this.#maxQos = options.maxQos;
    this.#echoes = new Echoes(parts.store.table("upstream-echoes"));
    this.#intake = new Intake(
      parts,
      (message) => isSigned(message, this.#session.clientId) || this.#echoes.take(message),
    );
    this.#table = parts.store.table("upstream-session");
    this.state = { url: this.#addresses[0]?.url ?? "", connected: false };
  }

  async load(): Promise<void> {
    const { store, problems } = this.#parts;
    const { identity } = store;
    const [saved] = await Promise.all([this.#table.get("session"), this.#echoes.load(), this.#intake.load()]);
    const isOwn = saved && (saved.identity ?? "") === identity;
    if (saved && !isOwn) problems.report(this.state.url, COPIED);
    await this.#save(isOwn ? saved : { ...this.#session, identity });
    this.#parts.recorder.onRecord((recorded) => this.#forward(recorded));
  }

  onChange(listener: (state: UpstreamState) => void): void {
    this.#listeners.push(listener);
  }

  isAt(url: string): boolean {
    return this.#addresses.some((address) => isAddressOf(url, address));
  }

  expectCopies(fingerprints: string[]): void {
    this.#intake.replayCopies.expect(fingerprints);
  }

  connect(): void {
    this.#running ??= this.#run();
  }

  async close(): Promise<void> {
    this.#closing.abort();
    // The DISCONNECT follows the acknowledgements that are still held, so the broker resends none of those messages.
    const goodbyes = Promise.all(this.#connections.map(({ client }) => client.connected && client.endAsync()));
    await Promise.race([goodbyes, setTimeout(CLOSE_WAIT_MS, undefined, { ref: false })]);
    for (const connection of this.#connections) connection.hangUp();
    await this.#running;
  }

  async #run(): Promise<void> {
    const { signal } = this.#closing;
    let retryMs = FIRST_RETRY_MS;
    for (let turn = 0; !signal.aborted; turn++) {
      const address = this.#addresses[turn % this.#addresses.length] as Address;
      const startMs = performance.now();
      const cause = await this.#serve(address).catch((error: Error & { code?: string }) => error.message || error.code);
      if (signal.aborted) return;
      const mostMs = this.#connections.at(-1)?.connack ? LAST_RETRY_MS.answered : LAST_RETRY_MS.unreachable;
      this.#fail(address, `${cause}`.trim());
      retryMs = performance.now() - startMs > mostMs ? FIRST_RETRY_MS : Math.min(mostMs, retryMs * 1.5);
      await setTimeout(retryMs, undefined, { signal }).catch(() => {});
    }
  }

  /** Rejects, with the cause, when either connection ends. */
  async #serve(address: Address): Promise<never> {
    const { store, problems } = this.#parts;
    const { url } = address;
    const { clientId } = this.#session;
    const filters = this.#filters;
    const congestion = new Congestion(store);
    const subscriptionsOf = (connection: UpstreamConnection): Subscriptions =>
      new Subscriptions(connection, () => congestion.high);
    const { follower, publisher, qos } = await negotiate({
      maxQos: this.#maxQos,
      dialFollower: (protocolVersion) =>
        this.#dial(address, { clientId, protocolVersion }, (opened, options) =>
          dialFollower(opened, options, {
            url,
            intake: this.#intake,
            store,
            problems,
            keepsFlags: () => this.#session.isOfVersion5 === true,
          }),
        ),
      dialPublisher: (protocolVersion) => this.#dial(address, { clientId: `${clientId}p`, protocolVersion }, dial),
      subscribe: async (connection, asked) => {
        await subscriptionsOf(connection).drop(this.#session.filters.filter((filter) => !filters.includes(filter)));
        const isNew =
          !connection.connack?.sessionPresent || this.#session.filters.every((old) => !filters.includes(old));
        const isOfVersion5 = connection.version === 5 && (isNew || this.#session.isOfVersion5);
        await this.#save({ ...this.#session, filters, isOfVersion5 });
        return subscriptionsOf(connection).add(filters, asked);
      },
      report: (problem) => problems.report(url, problem),
    });
    // Forwarding starts now, since the console may need to answer the retained messages that are arriving.
    this.#forwarder = new Forwarder(publisher, qos, (topic, reason) => problems.report(topic, notTaken(reason)));
    const ended = Promise.race([follower.ended, publisher.ended]);
    await Promise.race([ended, subscriptionsOf(follower).markLive(filters, qos)]);
    this.#announce({ url, connected: true, mqttVersion: follower.version === 5 ? "5" : "3.1.1", qos });
    return ended;
  }

  async #dial(
    address: Address,
    login: Pick<DialOptions, "clientId" | "protocolVersion">,
    start: typeof dial,
  ): Promise<UpstreamConnection> {
    const { username, password } = address;
    const { maxPacketBytes } = this.#parts.limits;
    const opened = await openTransport(address, this.#closing.signal);
    const connection = start(opened, { ...login, username, password, maxPacketBytes });
    this.#connections.push(connection);
    return connection;
  }

  #save(session: SavedSession): Promise<void> {
    this.#session = session;
    this.#table.put("session", session);
    return this.#parts.store.committed();
  }

  #fail({ url }: Address, cause: string): void {
    const { problems } = this.#parts;
    const unconfirmed = this.#forwarder?.unconfirmed ?? 0;
    this.#forwarder = undefined;
    for (const connection of this.#connections.splice(0)) connection.hangUp();
    if (unconfirmed > 0) problems.report(url, NOT_FORWARDED, unconfirmed);
    problems.report(
      url,
      `The upstream link is down (${cause}), and is being retried. Check the broker, and the --upstream flags for its address, credentials and certificates.`,
    );
    this.#announce({ url, connected: false, error: cause });
  }

  #announce(state: UpstreamState): void {
    const changed = state.connected !== this.state.connected || this.state.error === undefined;
    this.state = state;
    if (changed) for (const listener of this.#listeners) listener(state);
  }

  #forward({ message: { topic, qos, retain, payload, properties }, source }: Recorded): void {
    const isLocal = source.via === "console" || (source.via === "client" && !isLinkClientId(source.name));
    if (!isLocal || !isDownTopic(topic)) return;
    const { store, problems, limits } = this.#parts;
    const forwarder = this.#forwarder;
    if (!forwarder || forwarder.bytes > limits.maxQueuedBytes)
      return void problems.report(this.state.url, NOT_FORWARDED);
    let message: Publish = { topic, qos, retain, payload, properties };
    if (forwarder.connection.version === 5) message = signed(message, this.#session.clientId);
    else if (this.#matchers.some((matches) => matches(topic))) this.#echoes.expect(message);
    forwarder.add(message, store.committed());
  }
}
