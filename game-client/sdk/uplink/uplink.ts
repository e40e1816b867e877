import type { Detail } from "../../../shared/kinds/detail.ts";
import { defaultLimits } from "../../../shared/protocol/limits.ts";
import { type PayloadOptions, readPayload } from "../../../shared/protocol/payload.ts";
import { downReaders, type UpKind } from "../../../shared/protocol/registry.ts";
import { messageOf } from "../names.ts";
import type { Connection } from "../options.ts";
import type { GivenSettings, UplinkNotice, UplinkOrder } from "../orders.ts";
import { ArtUplink } from "./art/art-uplink.ts";
import { CommandLog } from "./command-log.ts";
import { DetailGate } from "./detail/detail-gate.ts";
import { DrawEncoder } from "./draw-encoder.ts";
import { Encoder } from "./encoder.ts";
import { Journal } from "./journal.ts";
import { LossReport } from "./loss-report.ts";
import { type Fate, Outbox } from "./outbox.ts";
import type { Encoded, Outgoing } from "./outgoing.ts";
import { payloadChecker } from "./payload-checker.ts";
import { pictureEncoder } from "./picture-encoder.ts";
import { isTooLarge, type Refusal } from "./publisher.ts";
import { Reconnector } from "./reconnector.ts";
import { Sender } from "./sender.ts";
import { readSettings } from "./settings.ts";
import type { DeviceStorage } from "./storage.ts";
import type { DownKind, Wire, WireSetup } from "./wire.ts";

/** Leaves room in a packet for the topic. */
const MAX_PAYLOAD_BYTES = defaultLimits.maxPacketBytes - 1024;
/** Batches come ten times a second, so all but the smallest are gzipped. */
const BATCH_PLAIN_UP_TO_BYTES = 256;
const MAX_ART_BYTES = 512 * 1024 * 1024;

/** What the uplink needs of a browser's worker or of Node. */
export interface UplinkHost extends Pick<WireSetup, "connect" | "now">, Pick<PayloadOptions, "gunzip"> {
  schemes: readonly string[];
  gzip(bytes: Uint8Array): Uint8Array;
  openStorage(): DeviceStorage;
  notify(notice: UplinkNotice): void;
}

/** Everything that is too slow for the game's thread: encoding, the outbox and MQTT. */
export class Uplink {
  readonly #host: UplinkHost;
  readonly #storage?: DeviceStorage;
  readonly #journal?: Journal;
  readonly #commands: CommandLog;
  readonly #encoder: Encoder;
  readonly #detail: DetailGate;
  readonly #drawing: DrawEncoder;
  readonly #encodePicture: ReturnType<typeof pictureEncoder>;
  readonly #outbox: Outbox;
  readonly #art: ArtUplink;
  readonly #sender: Sender;
  readonly #reconnector: Reconnector;
  readonly #losses: LossReport;
  readonly #restored: Promise<unknown>;
  readonly #check = payloadChecker((message) => this.#problem(message));
  #connection: Connection = { state: "connecting" };
  #wire?: Wire;
  #manifest?: { t: number; json: string };
  /** True once storage has turned out not to work, so that command ids will not outlive this run. */
  #forgets = false;
  /** Set while closing. */
  #onProgress?: () => void;

  /** Throws if the settings are wrong. */
  constructor(given: GivenSettings, host: UplinkHost) {
    const settings = readSettings(given, host.schemes);
    const storage = settings.storage === false ? undefined : host.openStorage();
    const onProblem = (message: string): void => this.#problem(message);
    this.#host = host;
    this.#storage = storage;
    this.#journal = storage && new Journal(storage.outbox, settings.session, onProblem);
    this.#commands = new CommandLog(storage?.commands);
    this.#losses = new LossReport(
      (lost) => host.notify({ type: "lost", lost }),
      (data) => this.#warn("playtwin.lost", data),
    );
    this.#encoder = new Encoder(settings, host.gzip, (cause, count) => this.#losses.count(cause, count));
    this.#detail = new DetailGate(this.#encoder, (message, isOld) => this.#send(message, isOld));
    this.#drawing = new DrawEncoder({
      quantum: settings.quanta.position,
      now: host.now,
      send: (batch, t) =>
        this.#detail.pass(this.#encoder.unnumbered("draw", t, JSON.stringify(batch), BATCH_PLAIN_UP_TO_BYTES)),
      onExcess: () => this.#losses.count("overLimit", 1),
    });
    this.#encodePicture = pictureEncoder(settings.session);
    this.#outbox = new Outbox(settings.maxOutboxBytes, {
      added: (message) => this.#journal?.add(message),
      removed: (message, fate, refusal) => this.#removed(message, fate, refusal),
      bundled: this.#journal?.bundled,
    });
    this.#art = new ArtUplink({
      session: settings.session,
      shelf: storage?.art,
      bounds: { bytes: MAX_ART_BYTES, passingBytes: settings.maxOutboxBytes, memoryBytes: MAX_ART_BYTES / 2 },
      gzip: host.gzip,
      notify: (notice) => host.notify(notice),
      lose: (cause) => this.#losses.count(cause, 1),
      wake: () => this.#sender.pump(),
      progressed: () => this.#onProgress?.(),
    });
    this.#sender = new Sender(this.#outbox, this.#art);
    this.#restored = Promise.resolve(this.#journal?.restore()).then((messages = []) => {
      this.#outbox.restore(messages);
      this.#sender.pump();
    });
    const probed = this.#commands.probe().catch((error) => {
      this.#problem(`Storage does not work (${messageOf(error)}), so commands are remembered only in this session.`);
      this.#forgets = true;
      // Treat this as an outage, so that the corrected manifest is the first message sent.
      this.#sender.detach();
      this.#sendManifest();
    });
    this.#reconnector = new Reconnector({
      settings,
      connect: host.connect,
      now: host.now,
      detailMode: () => this.#detail.mode,
      async claim(force) {
        // If storage fails, assume that no other run has the id. Wait for the probe, since the manifest reports its
        // result.
        const [claimed = true] = await Promise.all([storage?.claim(force).catch(() => true), probed]);
        return claimed;
      },
      onChange: (connection, wire) => this.#connectionChanged(connection, wire),
      onMessage: (kind, payload, retained) => void this.#receive(kind, payload, retained),
      onProblem,
    });
  }

  take(order: UplinkOrder): void {
    for (const { cause, count, kind } of order.losses ?? []) {
      this.#losses.count(cause, count);
      // While detail is held, leave no gap in `seq`: the held steps could not be joined to those already sent.
      if (kind) this.#encoder.skip(kind, this.#detail.isHolding && kind === "physics" ? 0 : count);
    }
    this.#detail.notice(order);
    if (order.type === "save" || order.type === "flush" || order.type === "close") this.#detail.flush();
    if (order.type === "json") {
      if (order.kind === "manifest") this.#sendManifest(order);
      else this.#send(this.#encoder.json(order.kind, order.t, order.json));
      this.#check(order.kind, order.json);
    } else if (order.type === "steps") for (const batch of this.#encoder.steps(order)) this.#detail.pass(batch);
    else if (order.type === "frames") this.#detail.passFrames(order);
    else if (order.type === "watch")
      this.#send(this.#encoder.json("watch", order.firstT, order.json, BATCH_PLAIN_UP_TO_BYTES));
    else if (order.type === "drawing") this.#drawing.take(order);
    else if (order.type === "picture") this.#detail.pass(this.#encodePicture(order));
    else if (order.type === "asset") this.#takeAsset(order);
    else if (order.type === "save") {
      this.#journal?.save();
      this.#art.save();
    } else if (order.type === "flush")
      void this.#sent().then(() => this.#host.notify({ type: "flushed", id: order.id }));
    else if (order.type === "close") void this.#close(order.timeoutMs);
    else if (order.type === "result") {
      this.#commands.finish(order.id, order.json).catch((error) => {
        this.#problem(`A command's result cannot be stored (${messageOf(error)}).`);
      });
      this.#send(this.#encoder.json("result", order.t, order.json));
    }
  }

  /**
   * Resolves once everything taken so far, except detail, is stored or sent. Gives each kind's next `seq` at the time
   * of the call.
   */
  async stored(): Promise<Partial<Record<UpKind, number>>> {
    const seqs = this.#encoder.nextSeqs;
    await Promise.all([this.#restored, this.#journal?.essentialsSaved()]);
    return seqs;
  }

  #problem(message: string): void {
    this.#host.notify({ type: "problem", message });
  }

  #warn(name: string, data: object): void {
    this.#send(this.#encoder.json("event", this.#host.now(), JSON.stringify({ name, level: "warn", data })));
  }

  #sendManifest(manifest = this.#manifest): void {
    this.#manifest = manifest;
    if (!manifest) return;
    const json = this.#forgets ? JSON.stringify({ ...JSON.parse(manifest.json), forgets: true }) : manifest.json;
    this.#send(this.#encoder.json("manifest", manifest.t, json));
  }

  /**
   * Art that keeps changing is held like other detail. Other art always goes, since it is sent only once for a game.
   */
  #takeAsset(order: Extract<UplinkOrder, { type: "asset" }>): void {
    const { name, t, bytes, passing } = order;
    const number = (): undefined => void this.#art.take(order);
    if (passing && this.#detail.isHolding) this.#host.notify({ type: "asset-taken", name });
    if (passing) this.#detail.pass({ kind: "asset", t, bytes: bytes.length, standsAlone: true, number });
    else number();
  }

  #send(message: Encoded, isOld = false): void {
    if (message.payload.length > MAX_PAYLOAD_BYTES) {
      this.#leaveOut(message);
      return;
    }
    this.#outbox.add(message, isOld);
    this.#sender.pump();
  }

  /** Counts and reports a message that cannot be sent. If there is no `refusal`, it was too large. */
  #leaveOut({ kind }: Encoded, refusal?: Refusal): void {
    const isForSize = !refusal || isTooLarge(refusal);
    const cause = isForSize ? "is larger than the broker takes" : "is refused by the broker";
    this.#losses.count(isForSize ? "overLimit" : "refused", 1);
    this.#problem(`A message of kind ${kind} ${cause}${refusal ? ` (${refusal.reason})` : ""}, and is left out.`);
  }

  #removed(message: Outgoing, fate: Fate, refusal?: Refusal): void {
    this.#journal?.remove(message);
    this.#onProgress?.();
    if (fate === "refused") this.#leaveOut(message, refusal);
    if (fate === "dropped") this.#losses.count("outboxFull", 1);
  }

  /** Resolves when every message and asset that is waiting now has been sent or given up. */
  async #sent(): Promise<void> {
    await this.#restored;
    this.#losses.report(this.#connection.state === "online" || this.#onProgress !== undefined);
    await Promise.all([this.#outbox.emptied(), this.#art.flushed()]);
  }

  #connectionChanged(connection: Connection, wire?: Wire): void {
    this.#art.setWire(wire);
    this.#wire = wire;
    if (wire) this.#encoder.restartStreams();
    if (wire) this.#detail.connected();
    if (wire) this.#sender.attach(wire);
    else this.#sender.detach();
    this.#losses.setOnline(wire !== undefined);
    const { state, reason, url } = this.#connection;
    this.#connection = connection;
    if (connection.state === state && connection.reason === reason && connection.url === url) return;
    this.#host.notify({ type: "connection", connection });
  }

  async #receive(kind: DownKind, payload: Uint8Array, retained: boolean): Promise<void> {
    // An empty payload only clears a retained message. A command that comes while closing is left for the next run.
    if (payload.length === 0 || (this.#onProgress && kind !== "wanted") || (kind === "command" && retained)) return;
    try {
      const json = readPayload(payload, { gunzip: this.#host.gunzip, maxJsonDepth: defaultLimits.maxJsonDepth });
      if (kind === "wanted") return this.#art.hear(downReaders.wanted(json));
      if (kind === "detail") return this.#hearDetail(downReaders.detail(json), retained);
      if (kind === "config") return this.#host.notify({ type: "config", config: downReaders.config(json), retained });
      const command = downReaders.command(json);
      const verdict = await this.#commands.admit(command);
      if (verdict === "run") this.#host.notify({ type: "command", command });
      else if (verdict !== "wait") this.#send(this.#encoder.json("result", this.#host.now(), verdict.result));
    } catch (cause) {
      const error = `Unreadable ${kind}: ${messageOf(cause)}`;
      if (kind === "config") this.#host.notify({ type: "unreadable-config", error });
      else if (kind !== "command") this.#problem(error);
      else this.#warn("playtwin.unreadable-command", { error });
    }
  }

  /** A retained message may be old, so its `watchedMs` is ignored. */
  #hearDetail({ mode, watchedMs }: Detail, retained: boolean): void {
    const before = this.#detail.mode;
    this.#detail.hear({ mode, watchedMs: retained ? 0 : watchedMs });
    if (mode !== before) this.#wire?.sayOnline();
  }

  async #close(timeoutMs: number): Promise<void> {
    this.#drawing.close(this.#host.now());
    let timer: ReturnType<typeof setTimeout> | undefined;
    await new Promise<void>((resolve) => {
      this.#onProgress = () => {
        clearTimeout(timer);
        timer = setTimeout(resolve, timeoutMs);
      };
      this.#onProgress();
      // With storage nothing is lost by giving up early, so a game without a console does not wait.
      this.#reconnector.hurry(() => this.#journal && resolve());
      this.#sender.paced = false;
      this.#sender.pump();
      // Deferred, to include the result of a command that closes the twin.
      setTimeout(() => this.#sent().then(resolve));
    });
    this.#onProgress = () => {};
    clearTimeout(timer);
    await this.#reconnector.close(timeoutMs);
    this.#sender.detach();
    await this.#restored;
    this.#losses.report(false);
    await Promise.all([this.#journal?.close(), this.#art.close()]);
    await this.#storage?.close().catch(() => {});
    const size = this.#outbox.size + this.#art.unsent;
    const fate = this.#journal ? "wait for the next run" : "are lost";
    const reason = size > 0 ? `${size} messages could not be sent, and ${fate}.` : undefined;
    this.#host.notify({ type: "connection", connection: { state: "closed", reason } });
  }
}
