import { EventEmitter } from "node:events";
import type { Limits } from "../../../shared/protocol/limits.ts";
import type { Peer } from "../../access/grant.ts";
import type { Problems } from "../../problems.ts";
import { refusals } from "../refusals.ts";
import type { Outbox } from "../state/outbox.ts";
import type { Arrivals } from "./arrivals.ts";
import type { Congestion } from "./congestion.ts";
import { MAX_DELIVERY_BYTES, Output } from "./output.ts";
import { OversizeError, PacketReader } from "./packet-reader.ts";
import { takeReceipts } from "./receipts.ts";
import type { Transport } from "./transport.ts";
import { wrongProtocol } from "./wrong-protocol.ts";

/** A CONNECT holds at most five strings of 64 KB, so a stranger can make the console keep no more than that. */
const MAX_CONNECT_BYTES = 5 * 65_537 + 20;
/** How long a closing client has to read its last bytes. */
const LINGER_MS = 2000;
/** More than this is read at once, so that congestion can stop the sender. */
const FEW_BYTES = 8 * 1024;

export interface ConnectionParts {
  limits: Limits;
  problems: Problems;
  congestion: Congestion;
  arrivals: Arrivals;
}

/**
 * One client's connection, in the shape of the stream that Aedes reads and writes. It never makes Aedes wait for a
 * write, because one waiting subscriber would freeze all the others.
 */
export class Connection extends EventEmitter {
  readonly peer: Peer;
  readonly output: Output;
  /** Names the client under problems. */
  name: string;
  destroyed = false;
  readonly #transport: Transport;
  readonly #parts: ConnectionParts;
  readonly #reader = new PacketReader();
  /** Aedes closes a client that sends more than 42 packets ahead of its CONNACK, so those wait here. */
  #phase: "new" | "awaitingConnect" | "loggingIn" | "open" = "new";
  #paused = false;
  #ended = false;
  #chunksHeard = 0;
  #outbox?: Outbox;
  #cancelWait?: () => void;
  #silence?: NodeJS.Timeout;

  constructor(transport: Transport, peer: Peer, parts: ConnectionParts) {
    super();
    this.#transport = transport;
    this.#parts = parts;
    this.peer = peer;
    this.name = peer.address;
    this.output = new Output(transport);
    const end = (): void => {
      this.#ended = true;
      this.emit("readable");
    };
    transport.listen({
      data: (bytes) => this.#receive(bytes),
      fault: (error) => this.refuse(refusals.protocol(error)),
      end,
      close: () => {
        end();
        this.emit("gone");
      },
    });
  }

  /**
   * Starts the deliveries, lets in the packets behind the CONNECT, and closes the connection after one and a half keep-alive periods of
   * silence [MQTT-3.1.2-24]. Aedes' own timer would also fire during one slow packet, or while the console is not reading.
   */
  open(outbox: Outbox, keepAliveMs: number): void {
    if (this.destroyed) return;
    this.#phase = "open";
    this.#outbox = outbox;
    outbox.attach(this.output);
    if (keepAliveMs > 0) {
      // Bytes that came while this process was busy are read before an immediate, and clear the suspicion.
      this.#silence = setTimeout(() => {
        const heard = this.#chunksHeard;
        setImmediate(() => this.#paused || heard !== this.#chunksHeard || this.destroy());
      }, keepAliveMs * 1.5);
    }
    this.#resume();
  }

  /** For Aedes: the whole packets that it may handle now. */
  read(): Buffer | null {
    if (this.destroyed || this.#paused) return null;
    if (this.#phase === "loggingIn") return this.#reader.bytes > 0 ? this.#pause() : null;
    const { limits, congestion } = this.#parts;
    const open = this.#phase === "open";
    const congested = congestion.high;
    try {
      const maxBytes = open ? limits.maxPacketBytes : Math.min(limits.maxPacketBytes, MAX_CONNECT_BYTES);
      const packets = this.#reader.take(maxBytes, open ? Infinity : 1, !congested);
      if (packets && !open) this.#phase = "loggingIn";
      const rest = packets && this.#outbox ? takeReceipts(packets, this.#outbox, this.output) : packets;
      if (rest?.length) return rest;
      // What stopped the reader behind those packets may be one that is too large.
      if (rest) return this.read();
    } catch (error) {
      if (!(error instanceof OversizeError)) throw error;
      this.refuse(open ? refusals.packetSize(limits) : refusals.connectSize);
      return null;
    }
    if (congested && this.#reader.startsWithPublish) {
      this.#cancelWait = congestion.whenCleared(() => this.#resume());
      return this.#pause();
    }
    if (this.#ended) this.destroy();
    return null;
  }

  /** For Aedes, which writes only acknowledgements and other answers. */
  write(bytes: Uint8Array): boolean {
    if (!this.destroyed) this.output.write(bytes);
    return true;
  }

  /** Lists the cause under problems, and closes. */
  refuse(message: string): void {
    if (!this.destroyed) this.#parts.problems.report(this.name, message);
    this.destroy();
  }

  /** Closes after what has been written, which may still be waiting for its commit. */
  destroy(error?: Error): void {
    if (this.destroyed) return;
    this.destroyed = true;
    // Aedes gives an error if the client broke the protocol.
    if (error) this.#parts.problems.report(this.name, refusals.protocol(error));
    clearTimeout(this.#silence);
    this.#cancelWait?.();
    // Closing on unread bytes would reset the connection, and the client would lose the last ones sent to it.
    this.#transport.resume();
    this.output.end();
    const linger = setTimeout(() => this.#transport.destroy(), LINGER_MS).unref();
    this.once("gone", () => clearTimeout(linger));
    process.nextTick(() => this.emit("close"));
  }

  /** Closes at once, and drops what is unsent. */
  abort(): void {
    this.destroy();
    this.#transport.destroy();
  }

  #receive(bytes: Buffer): void {
    if (this.destroyed || bytes.length === 0) return;
    if (this.#phase === "new") {
      this.#phase = "awaitingConnect";
      const mistake = wrongProtocol(bytes);
      if (mistake?.answer) this.write(mistake.answer);
      if (mistake) return void this.refuse(mistake.message);
    }
    // An outbox bounds deliveries. This bounds the answers to a client that sends and never reads.
    const { limits } = this.#parts;
    if (this.output.unsentBytes > MAX_DELIVERY_BYTES + limits.maxPacketBytes + limits.maxUnsentBytes) {
      return void this.refuse(refusals.notReading(limits));
    }
    this.#chunksHeard++;
    this.#silence?.refresh();
    this.#reader.add(bytes);
    if (this.#reader.bytes < FEW_BYTES) this.#parts.arrivals.add(this);
    else this.emit("readable");
  }

  #pause(): null {
    this.#paused = true;
    this.#transport.pause();
    return null;
  }

  #resume(): void {
    if (this.destroyed) return;
    if (this.#paused) this.#transport.resume();
    this.#paused = false;
    this.#silence?.refresh();
    this.emit("readable");
  }
}
