import { crc32 } from "node:zlib";
import type { BrokerParts } from "./broker.ts";
import type { Login } from "./logins.ts";
import { refusals } from "./refusals.ts";
import type { Router } from "./router.ts";
import { failedReceipt } from "./wire/answers.ts";
import { type PublishPacket, SERVER_TERMS } from "./wire/packets.ts";
import { Reason, type Refusal } from "./wire/reasons.ts";

/** Takes or refuses the messages that clients publish. */
export class Publishes {
  readonly #parts: BrokerParts;
  readonly #router: Router;

  constructor(parts: BrokerParts, router: Router) {
    this.#parts = parts;
    this.#router = router;
  }

  /** Returns whether the message is to be acknowledged. That answer is then held until its commit. */
  take(login: Login, packet: PublishPacket): boolean {
    const { connection, grant, session } = login;
    const { topic, qos, retain, payload, properties, messageId } = packet;
    // Compare payloads too: a client that restarted and lost its state may reuse an id that it never released.
    const checksum = qos === 2 && session.persistent ? crc32(payload) : undefined;
    const earlier = qos === 2 ? session.unreleased.get(messageId) : undefined;
    // This is a resend of a message that is already taken, so only acknowledge it [MQTT-4.3.3-10].
    if (earlier?.topic === topic && earlier.checksum === checksum) {
      connection.output.holdUntil(this.#parts.store.committed());
      return true;
    }
    const { receiveMaximum } = SERVER_TERMS;
    if (qos > 0 && !earlier && session.unreleased.size >= receiveMaximum && connection.terms.version === 5) {
      connection.refuse({ code: Reason.receiveMaximumExceeded, message: refusals.unreleased(receiveMaximum) });
      return false;
    }
    const message = { topic, qos, retain, payload, properties };
    const refusal = grant.mayPublish(topic)
      ? this.#router.refusal(message)
      : { code: Reason.notAuthorized, message: refusals.mayNotPublish(topic) };
    if (refusal) {
      this.#refuse(login, packet, refusal);
      return false;
    }
    const commit = this.#router.route(message, { via: "client", name: session.clientId, will: false });
    // This is stored in the same commit as the message.
    if (qos === 2) session.setUnreleased(messageId, { topic, messageId, checksum });
    if (qos > 0) connection.output.holdUntil(commit);
    return true;
  }

  /** Only an MQTT 5 acknowledgement can refuse. Otherwise closing the connection is the only way to tell the client. */
  #refuse({ connection }: Login, { qos, messageId }: PublishPacket, refusal: Refusal): void {
    const { terms } = connection;
    if (terms.version < 5 || qos === 0) return void connection.refuse(refusal);
    this.#parts.problems.report(connection.name, refusal.message);
    const receipt = failedReceipt(terms, qos === 1 ? "puback" : "pubrec", messageId, refusal);
    // Aedes writes a PUBREC a microtask after its PUBLISH, and this one must not overtake earlier ones.
    if (qos === 2) queueMicrotask(() => connection.write(receipt));
    else connection.write(receipt);
  }
}
