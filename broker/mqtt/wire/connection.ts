import { EventEmitter } from "node:events";
import type { Limits } from "../../../shared/protocol/limits.ts";
import type { Peer } from "../../access/grant.ts";
import type { Problems } from "../../problems.ts";
import { refusals } from "../refusals.ts";
import { farewell } from "./answers.ts";
import { type Arrivals, Sender } from "./arrivals.ts";
import type { Congestion } from "./congestion.ts";
import { Decoder } from "./decoder.ts";
import { MAX_DELIVERY_BYTES, Output } from "./output.ts";
import { OversizeError, PacketReader, packetBytes } from "./packet-reader.ts";
import { type ClientPacket, type Terms, usualTerms } from "./packets.ts";
import { PacketFault, Reason, type Refusal } from "./reasons.ts";
import type { Transport } from "./transport.ts";
import { wrongProtocol } from "./wrong-protocol.ts";

/** Room for a CONNECT's five strings of 64 KB and its properties. It limits the memory of a client before its login. */
const MAX_CONNECT_BYTES = 512 * 1024;
/** How long a closing client has to read its last bytes. */
const LINGER_MS = 2000;
/** A client that is still answering the packets before the broker's DISCONNECT gets up to this long to reach it. */
const MAX_LINGER_MS = 60_000;
/** With more bytes than this waiting, reading is not deferred, so that congestion can stop the sender. */
const FEW_BYTES = 8 * 1024;
const PUBACK_HEADER = 0x4002_0000;

export interface ConnectionParts {
  limits: Limits;
  problems: Problems;
  congestion: Congestion;
  arrivals: Arrivals;
}

/**
 * One client's connection: checked packets come out of it, and writes to it never wait. It emits `close` when it
 * takes no more packets, and `gone` when its transport has closed.
 */
export class Connection extends EventEmitter {
  readonly peer: Peer;
  readonly output: Output;
  /** May throw a `PacketFault`. */
  onPacket: (packet: ClientPacket) => void = () => {};
  destroyed = false;
  readonly #sender = new Sender(() => this.read());
  readonly #transport: Transport;
  readonly #parts: ConnectionParts;
  readonly #reader = new PacketReader();
  readonly #decoder = new Decoder();
  /** Packets that follow the CONNECT are held back until the phase is "open". */
  #phase: "new" | "awaitingConnect" | "loggingIn" | "accepted" | "open" = "new";
  #terms?: Terms;
  #paused = false;
  #ended = false;
  #chunksHeard = 0;
  #cancelWait?: () => void;
  #silence?: NodeJS.Timeout;
  #linger?: NodeJS.Timeout;
  #mayLingerUntilMs = 0;

  constructor(transport: Transport, peer: Peer, parts: ConnectionParts) {
    super();
    this.#transport = transport;
    this.#parts = parts;
    this.peer = peer;
    this.output = new Output(transport);
    const end = (): void => {
      this.#ended = true;
      this.read();
    };
    transport.listen({
      data: (bytes) => this.#receive(bytes),
      fault: (error) => this.refuse({ code: Reason.protocolError, message: refusals.protocol(error) }),
      end,
      close: () => {
        end();
        this.emit("gone");
      },
    });
  }

  /** The client's name in the list of problems. */
  get name(): string {
    return this.#decoder.clientId || this.peer.address;
  }

  /** A client whose version is unknown is answered in 3.1.1. */
  get terms(): Terms {
    return this.#terms ?? usualTerms(this.#decoder.version ?? 4);
  }

  /** Sends the CONNACK of a login that succeeded. */
  accept(connack: Buffer): void {
    this.#phase = "accepted";
    this.write(connack);
  }

  /**
   * Starts to handle the packets after the CONNECT. It closes the connection after one and a half keep-alive periods of
   * silence [MQTT-3.1.2-22]. A slowly arriving packet is not silence, nor is time in which the console was not reading.
   */
  open(keepAliveMs: number): void {
    if (this.destroyed) return;
    this.#phase = "open";
    if (keepAliveMs > 0) {
      const timeOut = (): void => this.dismiss({ code: Reason.keepAliveTimeout, message: refusals.silent });
      // Check again in an immediate, since bytes that arrived while this process was busy are read before that.
      this.#silence = setTimeout(() => {
        const heard = this.#chunksHeard;
        setImmediate(() => this.#paused || heard !== this.#chunksHeard || timeOut());
      }, keepAliveMs * 1.5);
    }
    this.#resume();
  }

  /** Hands on the whole packets that may be handled now. */
  read(): void {
    try {
      while (!this.destroyed && !this.#paused && this.#readSome());
    } catch (error) {
      this.refuse(this.#refusalOf(error));
    }
  }

  write(bytes: Uint8Array): void {
    if (!this.destroyed) this.output.write(bytes);
  }

  /** Writes a PUBACK. Its 3.1.1 form also means success in MQTT 5. */
  puback(messageId: number): void {
    if (!this.destroyed) this.output.writeWord(PUBACK_HEADER + messageId);
  }

  /** Lists the cause under problems, tells it to the client if its version can, and closes. */
  refuse(refusal: Refusal): void {
    if (!this.destroyed) this.#parts.problems.report(this.name, refusal.message);
    this.dismiss(refusal);
  }

  /** Like `refuse`, but for a cause that is not listed as a problem. */
  dismiss(refusal: Refusal): void {
    if (this.destroyed) return;
    const loggedIn = this.#phase === "accepted" || this.#phase === "open";
    const last = this.#phase !== "new" && farewell(this.terms, loggedIn, refusal);
    if (last) this.write(last);
    if (last && loggedIn) this.#mayLingerUntilMs = performance.now() + MAX_LINGER_MS;
    this.destroy();
  }

  /** Closes after what has been written, which may still be waiting for its commit. */
  destroy(): void {
    if (this.destroyed) return;
    this.destroyed = true;
    clearTimeout(this.#silence);
    this.#cancelWait?.();
    // Keep reading: closing with unread bytes resets the connection, and the client would lose the last bytes sent to
    // it.
    this.#transport.resume();
    this.output.end();
    this.#linger = setTimeout(() => this.#transport.destroy(), LINGER_MS).unref();
    this.once("gone", () => clearTimeout(this.#linger));
    process.nextTick(() => this.emit("close"));
  }

  /** Closes at once, and drops what is unsent. */
  abort(): void {
    this.destroy();
    this.#transport.destroy();
  }

  /** Returns whether there may be more to read. */
  #readSome(): boolean {
    const open = this.#phase === "open";
    if (!open && this.#phase !== "awaitingConnect" && this.#phase !== "new") {
      if (this.#reader.bytes > 0) this.#pause();
      return false;
    }
    const { limits, congestion } = this.#parts;
    const congested = congestion.high;
    const maxBytes = open ? limits.maxPacketBytes : Math.min(limits.maxPacketBytes, MAX_CONNECT_BYTES);
    const packets = this.#reader.take(maxBytes, open ? Infinity : 1, !congested);
    if (packets) {
      if (!open) this.#phase = "loggingIn";
      for (let start = 0, end = 0; start < packets.length && !this.destroyed; start = end) {
        end = start + packetBytes(packets, start);
        const packet = this.#decoder.decode(packets, start, end);
        if (packet.cmd === "connect") this.#terms = packet.terms;
        this.onPacket(packet);
      }
      return true;
    }
    if (congested && this.#reader.startsWithPublish) {
      this.#cancelWait = congestion.whenCleared(() => this.#resume());
      this.#pause();
    } else if (this.#ended) {
      this.destroy();
    }
    return false;
  }

  #refusalOf(error: unknown): Refusal {
    if (error instanceof PacketFault) return { code: error.code, message: refusals.protocol(error) };
    if (!(error instanceof OversizeError)) throw error;
    if (error.packetBytes === Infinity) return { code: Reason.malformedPacket, message: refusals.packetLength };
    const message = this.#phase === "open" ? refusals.packetSize(this.#parts.limits) : refusals.connectSize;
    return { code: Reason.packetTooLarge, message };
  }

  #receive(bytes: Buffer): void {
    if (this.destroyed && performance.now() < this.#mayLingerUntilMs) this.#linger?.refresh();
    if (this.destroyed || bytes.length === 0) return;
    if (this.#phase === "new") {
      const mistake = wrongProtocol(bytes);
      if (mistake?.answer) this.write(mistake.answer);
      if (mistake) return void this.refuse({ code: Reason.protocolError, message: mistake.message });
      this.#phase = "awaitingConnect";
    }
    // An outbox bounds deliveries. This bounds the answers to a client that sends and never reads.
    const { limits } = this.#parts;
    if (this.output.unsentBytes > MAX_DELIVERY_BYTES + limits.maxPacketBytes + limits.maxUnsentBytes) {
      return void this.refuse({ code: Reason.quotaExceeded, message: refusals.notReading(limits) });
    }
    this.#chunksHeard++;
    this.#silence?.refresh();
    this.#reader.add(bytes);
    const { arrivals } = this.#parts;
    // A login may end an earlier connection of the same client, whose last packets must be taken first.
    if (this.#phase === "awaitingConnect") arrivals.readNow();
    if (this.#reader.bytes < FEW_BYTES) arrivals.add(this.#sender, this.#reader.startsWithPublish);
    else this.read();
  }

  #pause(): void {
    this.#paused = true;
    this.#transport.pause();
  }

  #resume(): void {
    if (this.destroyed) return;
    if (this.#paused) this.#transport.resume();
    this.#paused = false;
    this.#silence?.refresh();
    this.read();
  }
}
