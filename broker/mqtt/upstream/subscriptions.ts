import { setTimeout } from "node:timers/promises";
import type { ErrorWithSubackPacket, IClientSubscribeOptions, IPublishPacket, Packet } from "mqtt";
import type { Qos } from "../../../shared/protocol/message.ts";
import { reasonOf, type UpstreamConnection } from "./dial.ts";

export const ANSWER_MS = 5000;
/** Some brokers send their retained messages a little after the SUBACK, and in bursts. */
const SEEDS = { quietMs: 100, mostRounds: 50 };
/** The subscription identifier that marks live messages. See `markLive`. */
const LIVE = 1;

/** The broker let a request go unanswered. */
export class NoAnswerError extends Error {}
/** The broker said no to a request. */
export class RefusalError extends Error {}

/** Without this mark, a retain flag is taken to mean that the broker had the message in store. */
export const isMarkedLive = ({ properties }: IPublishPacket): boolean => properties?.subscriptionIdentifier === LIVE;

/** Resolves once no packet that `counts` has come for `ms`, or after `mostRounds` such waits. */
async function lull(
  { client }: UpstreamConnection,
  ms: number,
  counts: (packet?: Packet) => boolean,
  mostRounds = Infinity,
) {
  let isBusy = true;
  const note = (packet: Packet): void => {
    isBusy ||= counts(packet);
  };
  client.on("packetreceive", note);
  for (let round = 0; isBusy && client.connected && round < mostRounds; round++) {
    isBusy = false;
    await setTimeout(ms, undefined, { ref: false });
    isBusy ||= counts();
  }
  client.off("packetreceive", note);
}

/**
 * Gives a request a time limit. Its answer may be behind a long queue of messages, so the limit is extended while those
 * arrive or the console is not reading. The answer to a ping ends that, since it shows that the queue has been read.
 */
function inTime<T>(
  connection: UpstreamConnection,
  what: string,
  request: Promise<T>,
  isPaused: () => boolean,
): Promise<T> {
  let isCaughtUp = false;
  connection.client.sendPing();
  const isHeldUp = (packet?: Packet): boolean => {
    isCaughtUp ||= packet?.cmd === "pingresp";
    return !isCaughtUp && (packet !== undefined || isPaused());
  };
  const limit = lull(connection, ANSWER_MS, isHeldUp).then(() => {
    throw new NoAnswerError(`the broker did not answer ${what} within ${ANSWER_MS / 1000} s`);
  });
  return Promise.race([connection.ended, request, limit]);
}

/** The subscriptions of one connection. Each filter has a request of its own, as AWS IoT takes at most eight in one. */
export class Subscriptions {
  readonly #connection: UpstreamConnection;
  readonly #isPaused: () => boolean;

  constructor(connection: UpstreamConnection, isPaused: () => boolean) {
    this.#connection = connection;
    this.#isPaused = isPaused;
  }

  /** Unsubscribes. A refusal is ignored, since a rule that now forbids the filter must not keep the link down. */
  async drop(filters: string[]): Promise<void> {
    if (filters.length === 0) return;
    const requests = Promise.allSettled(filters.map((filter) => this.#connection.client.unsubscribeAsync(filter)));
    await inTime(this.#connection, "the end of a subscription", requests, this.#isPaused);
  }

  /** Subscribes, which brings the broker's retained messages. Resolves to the highest QoS that it grants. */
  add(filters: string[], qos: Qos): Promise<Qos> {
    // Mosquitto takes "Retain As Published" only from the request that first makes a subscription.
    return this.#request(filters, { qos, rap: this.#canMark });
  }

  /**
   * A live message with its publisher's retain flag looks like one from the broker's store. So once the stored ones
   * have come, this subscribes again with an identifier, which marks every later message as live.
   */
  async markLive(filters: string[], qos: Qos): Promise<void> {
    if (!this.#canMark) return;
    const isSeed = (packet?: Packet): boolean => packet?.cmd === "publish" && packet.retain && !isMarkedLive(packet);
    await lull(this.#connection, SEEDS.quietMs, isSeed, SEEDS.mostRounds);
    const options = { qos, rap: true, rh: 2, properties: { subscriptionIdentifier: LIVE } };
    await this.#request(filters, options);
  }

  get #canMark(): boolean {
    const { version, connack } = this.#connection;
    return version === 5 && connack?.properties?.subscriptionIdentifiersAvailable !== false;
  }

  async #request(filters: string[], options: IClientSubscribeOptions): Promise<Qos> {
    const connection = this.#connection;
    const requests = filters.map((filter) =>
      connection.client.subscribeAsync(filter, options).catch(({ packet }: ErrorWithSubackPacket) => {
        if (!packet) return connection.ended;
        throw new RefusalError(`the broker refused ${filter}: ${reasonOf(Number(packet.granted[0]), packet)}`);
      }),
    );
    const grants = await inTime(
      connection,
      `a subscription at QoS ${options.qos}`,
      Promise.all(requests),
      this.#isPaused,
    );
    return Math.max(...grants.flat().map(({ qos }) => qos)) as Qos;
  }
}
