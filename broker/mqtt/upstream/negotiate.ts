import { termsOf, turnsDownVersion5 } from "../../../shared/protocol/broker-terms.ts";
import type { Qos } from "../../../shared/protocol/message.ts";
import type { UpstreamConnection, Version } from "./dial.ts";
import { ANSWER_MS, NoAnswerError, RefusalError } from "./subscriptions.ts";

/** After this many closes, the broker is taken to refuse QoS 2. A single close may be an accident. */
const CLOSES_THAT_REFUSE = 2;

const NO_QOS_2 = `The upstream broker does not take a subscription at QoS 2: it refuses it, hangs up, or gives no answer within ${ANSWER_MS / 1000} s. The link uses QoS 1. To start with that, give --upstream-max-qos 1.`;

const ONLY_QOS_0 =
  "The upstream broker allows only QoS 0, so what devices send while the console is away is lost. Allow QoS 1 there.";

const NO_RETAIN =
  "The upstream broker keeps no retained messages, so a device that connects may not get its config. Allow them there.";

export interface Negotiation {
  maxQos: Qos;
  /** These two reject if the broker cannot be reached. */
  dialFollower(version: Version): Promise<UpstreamConnection>;
  dialPublisher(version: Version): Promise<UpstreamConnection>;
  /** Resolves to the QoS that the broker grants. */
  subscribe(follower: UpstreamConnection, qos: Qos): Promise<Qos>;
  report(problem: string): void;
}

async function logIn(dial: Negotiation["dialFollower"], version: Version): Promise<UpstreamConnection> {
  const connection = await dial(version);
  const failure = await connection.connected.catch((error: Error) => error);
  if (version === 5 && turnsDownVersion5(connection.connack)) {
    connection.hangUp();
    return logIn(dial, 4);
  }
  if (failure) throw failure;
  return connection;
}

/**
 * Finds the latest MQTT and the highest QoS that the broker takes, and resolves to two connections that use them.
 * Nothing is remembered from one outage to the next, so that one bad moment never lowers the link for good.
 */
export async function negotiate(
  steps: Negotiation,
): Promise<{ follower: UpstreamConnection; publisher: UpstreamConnection; qos: Qos }> {
  let { maxQos } = steps;
  let version: Version = 5;
  for (let closes = 0; ; ) {
    const follower = await logIn(steps.dialFollower, version);
    version = follower.version;
    const publisher = await steps.dialPublisher(version);
    await publisher.connected;
    const terms = termsOf(publisher.connack);
    const asked = Math.min(maxQos, terms.maxQos) as Qos;
    try {
      // In 3.1.1 the grant is the only sign that a broker lacks QoS 2. It would close a client that published with it.
      const granted = await steps.subscribe(follower, asked);
      // A broker that delivers only at QoS 0 still acknowledges publishes at QoS 1.
      const qos = Math.min(asked, Math.max(1, granted)) as Qos;
      if (maxQos < steps.maxQos) steps.report(NO_QOS_2);
      if (granted === 0) steps.report(ONLY_QOS_0);
      if (!terms.retains) steps.report(NO_RETAIN);
      return { follower, publisher, qos };
    } catch (error) {
      if (asked < 2) throw error;
      for (const connection of [follower, publisher]) connection.hangUp();
      const isNo = error instanceof NoAnswerError || error instanceof RefusalError;
      if (isNo || ++closes >= CLOSES_THAT_REFUSE) maxQos = 1;
    }
  }
}
