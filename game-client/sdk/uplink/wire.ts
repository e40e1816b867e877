import type { IClientOptions, IConnackPacket, MqttClient, Packet } from "mqtt";
import type { DetailMode } from "../../../shared/kinds/detail.ts";
import { termsOf, turnsDownVersion5 } from "../../../shared/protocol/broker-terms.ts";
import type { Qos } from "../../../shared/protocol/message.ts";
import type { UpKind } from "../../../shared/protocol/registry.ts";
import { deliveryOf } from "../../../shared/protocol/registry.ts";
import { downTopic, upTopic } from "../../../shared/protocol/topics.ts";
import { messageOf, randomId } from "../names.ts";
import { type Login, lesserLogin } from "./login.ts";
import { NOT_AUTHORIZED, Publisher, type Refusal, reasonOf } from "./publisher.ts";
import type { Settings } from "./settings.ts";

const KEEPALIVE_S = 10;
/** CONNACK's codes for a bad user name or password, not authorised and banned, in 3.1.1 and in 5. */
const DENIED_CODES = [4, 5, 0x86, NOT_AUTHORIZED, 0x8a];
/**
 * Unavailable, busy, shutting down, keep-alive timeout and takeover. Any outage or reload causes these, so they are no
 * refusal.
 */
const ORDINARY_CODES = [3, 0x88, 0x89, 0x8b, 0x8d, 0x8e];

export type DownKind = "config" | "command" | "wanted" | "detail";

/** How a connection ended. */
export interface Ending {
  reason: string;
  /**
   * Set if the broker turned the device away: `denied` for its login or rights, and `other` for any other named cause.
   */
  refusal?: "denied" | "other";
  /** The broker may take this login instead. */
  lesser?: Login;
}

export interface WireSetup {
  settings: Settings;
  url: string;
  login: Login;
  timeoutMs: number;
  /**
   * Another run holds the device id, so this one only delivers what it recorded. It sends no status and retains
   * nothing.
   */
  courier: boolean;
  connect(url: string, options: IClientOptions): MqttClient;
  now(): number;
  detailMode(): DetailMode;
  onOnline(): void;
  onMessage(kind: DownKind, payload: Uint8Array, retained: boolean): void;
  onProblem(message: string): void;
  /** Called once, however the connection ends. */
  onEnd(ending: Ending): void;
}

/** One MQTT connection, with the device's will and heartbeat. `Reconnector` replaces it, and the outbox resends. */
export class Wire {
  readonly #setup: WireSetup;
  readonly #client: MqttClient;
  readonly #conn = randomId();
  #maxQos: Qos;
  #connack?: IConnackPacket;
  /** Set once the device is online. */
  #publisher?: Publisher;
  #timer: ReturnType<typeof setTimeout>;
  #awaitsDetail = false;
  #ended = false;

  constructor(setup: WireSetup) {
    const { settings, url, login, timeoutMs, courier } = setup;
    const { game, device, session, token } = settings;
    this.#setup = setup;
    this.#maxQos = login.maxQos;
    const payload = JSON.stringify({ online: false, session, conn: this.#conn });
    const will = { topic: upTopic(settings, "status"), payload, qos: this.#qosOf("status"), retain: login.retainsWill };
    this.#client = setup.connect(url, {
      protocolVersion: login.version,
      // The id is the same for every run, so that a new connection ends a half-open old one.
      clientId: `playtwin:${game}:${device}${courier ? `:${this.#conn}` : ""}`,
      ...(token ? { username: device, password: token } : {}),
      // MQTT.js rebuilds a WebSocket's address from its parts, and would leave an IPv6 host without its brackets.
      hostname: url.startsWith("ws") ? new URL(url).hostname : undefined,
      clean: true,
      keepalive: KEEPALIVE_S,
      reconnectPeriod: 0,
      will: courier ? undefined : will,
    });
    this.#timer = setTimeout(() => this.end(`no answer within ${timeoutMs / 1000} s`), timeoutMs);
    this.#client.on("packetreceive", (packet) => this.#hear(packet));
    this.#client.on("error", (error) => this.end(messageOf(error)));
    this.#client.on("close", () => this.end("the connection closed"));
    this.#client.on("connect", () => (courier ? this.#ready() : this.#subscribe()));
    this.#client.on("message", (topic, payload, { retain }) => {
      if (!this.#ended) setup.onMessage(topic.slice(topic.lastIndexOf("/") + 1) as DownKind, payload, retain);
    });
  }

  /** `done` is called once the broker has the message, or has refused it for good. */
  publish(kind: UpKind, payload: Uint8Array | string, mayRetain: boolean, done: (refusal?: Refusal) => void): void {
    const { settings, courier } = this.#setup;
    const retain = mayRetain && !courier && deliveryOf(kind).retain;
    this.#publisher?.add({ topic: upTopic(settings, kind), payload, qos: this.#qosOf(kind), retain, done });
  }

  /** Subscribes to a kind that the device can do without. */
  listen(kind: DownKind, onDenied: () => void): void {
    this.#client.subscribe(downTopic(this.#setup.settings, kind), { qos: this.#qosOf(kind) }, (error) => {
      if (error && !this.#ended && this.#client.connected) onDenied();
    });
  }

  /** Publishes the status now, without waiting for the heartbeat. Call it when the status has changed. */
  sayOnline(): void {
    if (!this.#publisher || this.#ended || this.#setup.courier) return;
    clearTimeout(this.#timer);
    this.#beat();
  }

  /** Says offline and disconnects, which cancels the will. */
  leave(timeoutMs: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.end("closed"), timeoutMs);
    if (this.#setup.courier) this.#client.end();
    else this.publish("status", this.#status(false), true, () => this.#client.end());
  }

  end(reason: string, refusal?: Ending["refusal"]): void {
    if (this.#ended) return;
    this.#ended = true;
    clearTimeout(this.#timer);
    this.#publisher?.stop();
    // If the CONNECT is still in the stream's buffer, no broker was reached.
    const wasReached = this.#connack !== undefined || this.#client.stream.writableLength === 0;
    const { login } = this.#setup;
    let lesser: Login | undefined;
    if (wasReached && !this.#publisher)
      lesser = this.#awaitsDetail ? { ...login, hearsDetail: false } : lesserLogin(login, this.#connack);
    this.#client.end(true);
    this.#client.stream.destroy();
    this.#setup.onEnd({ reason, refusal, lesser });
  }

  #hear(packet: Packet): void {
    if (packet.cmd !== "connack" && packet.cmd !== "disconnect") return;
    if (packet.cmd === "connack") this.#connack = packet;
    const code = packet.reasonCode ?? this.#connack?.returnCode ?? 0;
    if (packet.cmd === "disconnect" || code) {
      const isDenied = packet.cmd === "connack" && DENIED_CODES.includes(code);
      this.end(
        reasonOf(code, packet),
        isDenied ? "denied" : code && !ORDINARY_CODES.includes(code) ? "other" : undefined,
      );
    } else if (this.#setup.login.version === 5 && turnsDownVersion5(packet)) this.end("it does not speak MQTT 5");
    else this.#maxQos = Math.min(this.#maxQos, termsOf(packet).maxQos) as Qos;
  }

  #subscribe(): void {
    const { settings } = this.#setup;
    const kinds: DownKind[] = ["config", "command"];
    const topics = Object.fromEntries(kinds.map((kind) => [downTopic(settings, kind), { qos: this.#qosOf(kind) }]));
    this.#client.subscribe(topics, (error, grants = [], suback) => {
      if (this.#ended) return;
      const code = suback?.granted.find((one) => Number(one) >= 0x80);
      if (code)
        return this.end(`its own down topics may not be subscribed to: ${reasonOf(Number(code), suback)}`, "denied");
      if (error) return this.end(messageOf(error));
      // In 3.1.1 this is the only sign that a broker lacks QoS 2. It would disconnect a client that published with it.
      if (!grants.some(({ qos }) => qos === 2)) this.#maxQos = Math.min(this.#maxQos, 1) as Qos;
      this.#awaitsDetail = this.#setup.login.hearsDetail;
      if (!this.#awaitsDetail) return this.#ready();
      // This is a separate subscription, because a device that is denied it can still work.
      const qos = this.#qosOf("detail");
      this.#client.subscribe(downTopic(settings, "detail"), { qos }, () => this.#client.connected && this.#ready());
    });
  }

  #ready(): void {
    if (this.#ended) return;
    const { courier, onOnline, onProblem } = this.#setup;
    clearTimeout(this.#timer);
    this.#publisher = new Publisher(this.#client, termsOf(this.#connack), (reason) =>
      onProblem(`The broker cannot take a message just now (${reason}). It is kept, and sent again.`),
    );
    if (!courier) this.#beat();
    onOnline();
  }

  #beat(): void {
    // If even the status is forbidden, the device has the wrong rights. Disconnect, so that the outbox is not lost too.
    this.publish("status", this.#status(true), true, (refusal) => {
      if (refusal?.code === NOT_AUTHORIZED) this.end(`it may not publish its status: ${refusal.reason}`, "denied");
    });
    this.#timer = setTimeout(() => this.#beat(), this.#setup.settings.heartbeatMs);
  }

  /** A status has no `seq`, because it is never resent, and a lost one would show as a gap. */
  #status(online: boolean): string {
    const { session, heartbeatMs, build, platform, tags } = this.#setup.settings;
    return JSON.stringify({
      online,
      conn: this.#conn,
      heartbeatMs,
      build,
      platform,
      tags,
      detail: this.#setup.detailMode() === "full" ? undefined : "on-demand",
      session,
      t: this.#setup.now(),
    });
  }

  #qosOf(kind: UpKind | DownKind): Qos {
    return Math.min(deliveryOf(kind).qos, this.#maxQos) as Qos;
  }
}
