import type { ConfigStatus } from "../../../shared/api/config.ts";
import { type DeviceKey, devicePath } from "../../../shared/protocol/topics.ts";
import type { Core } from "../../feature.ts";
import type { Table } from "../../store/store.ts";
import type { Connection, Connections } from "../connections.ts";
import { tagsOf } from "../devices.ts";
import { publishDown } from "../publish-down.ts";
import type { Document, Resolver } from "./resolver.ts";

/** A report that comes this soon after a publish may have crossed it on the wire. */
const ANSWER_MS = 1000;
const MAX_REASON_CHARS = 500;

/**
 * A device that has been sent a document. A change and its documents share a commit, so the disk need not hold
 * each `rev`, and a change to a whole fleet writes no row here.
 */
interface Managed extends DeviceKey {
  /** Its topic holds something other than the console's document. */
  overwritten: boolean;
}

/** Publishes each device's document when the rules in docs/config.md ask for it, and says how far each device is. */
export class Convergence {
  /** The `rev` last published to each managed device; undefined once that is overwritten. */
  readonly #sent = new Map<string, string | undefined>();
  readonly #publishedAt = new WeakMap<Connection, number>();
  readonly #repaired = new WeakSet<Connection>();
  readonly #waiting = new Map<Connection, NodeJS.Timeout>();
  readonly #table: Table<Managed>;
  readonly #core: Core;
  readonly #resolver: Resolver;
  readonly #connections: Connections;

  constructor(core: Core, resolver: Resolver, connections: Connections) {
    this.#core = core;
    this.#resolver = resolver;
    this.#connections = connections;
    this.#table = core.store.table("config-sent");
  }

  /** Call it once the layers and rollouts are loaded. */
  async start(): Promise<void> {
    const { upstream } = this.#core;
    for (const [path, managed] of await this.#table.list())
      this.#sent.set(path, managed.overwritten ? undefined : this.#resolver.documentOf(managed).rev);
    this.#connections.on("settled", (device, connection) => this.#settle(device, connection));
    upstream?.onChange(({ connected }) => {
      if (connected) for (const key of this.#everyone()) if (this.desired(key)) void this.#publish(key);
    });
    void this.update(this.#everyone());
  }

  /** Publishes the documents whose `rev` has changed. They are recorded before this returns. */
  async update(keys: readonly DeviceKey[]): Promise<void> {
    this.#core.changed("config");
    await Promise.all(keys.map((key) => (this.#isBehind(key) ? this.#publish(key) : undefined)));
  }

  /** Says that a device's topic no longer holds the console's document, so that `update` publishes it again. */
  markOverwritten(key: DeviceKey): void {
    if (this.desired(key)) this.#markSent(key, undefined);
  }

  /** Undefined for a device that no layer has ever applied to: it is left as it is. */
  desired(key: DeviceKey, layers = this.#resolver.layersOf(key)): Document | undefined {
    return layers.length > 0 || this.#sent.has(devicePath(key)) ? this.#resolver.documentOf(key, layers) : undefined;
  }

  status(key: DeviceKey): ConfigStatus {
    const device = this.#core.devices.get(key);
    const layers = this.#resolver.layersOf(key);
    const rev = this.desired(key, layers)?.rev;
    const online = this.#core.devices.presence(key) === "live";
    const [state, reason] = this.#stateOf(key, rev, online);
    const inRollout = layers.some(({ rollout }) => rollout);
    const { game, device: id } = key;
    return {
      game,
      device: id,
      state,
      reason,
      rev,
      online,
      inRollout,
      build: device?.status?.build,
      tags: tagsOf(device),
    };
  }

  close(): void {
    for (const timer of this.#waiting.values()) clearTimeout(timer);
  }

  #everyone(): DeviceKey[] {
    return this.#resolver.games().flatMap((game) => this.#resolver.devicesUnder(game, [{}]));
  }

  #stateOf(key: DeviceKey, rev: string | undefined, online: boolean): [ConfigStatus["state"], reason?: string] {
    const device = this.#core.devices.get(key);
    if (rev === undefined) return ["unmanaged"];
    if (this.#hasAnswered(key, rev)) {
      const { status = "applied", error = "No reason given" } = device?.reported ?? {};
      if (status === "rejected") return [status, error.slice(0, MAX_REASON_CHARS)];
      return status === "pending" ? [status, "Received; takes effect later"] : [status];
    }
    if (!online) return ["offline", device ? "Gets it when it connects" : "Has never connected"];
    if (this.#core.upstream?.state.connected === false) return ["pending", "Waits for the link to the upstream broker"];
    return ["pending", this.#isBehind(key) ? "Not sent yet" : "Sent; no answer yet"];
  }

  #isBehind(key: DeviceKey): boolean {
    return this.desired(key)?.rev !== this.#sent.get(devicePath(key));
  }

  /** A report from an earlier session does not count: the device may have started again without its config. */
  #hasAnswered(key: DeviceKey, rev: string): boolean {
    const inThisSession = this.#connections.of(key)?.inSession.has("reported") === true;
    return inThisSession && this.#core.devices.get(key)?.reported?.rev === rev;
  }

  #settle(key: DeviceKey, connection: Connection): void {
    this.#core.changed("config");
    if (this.#isBehind(key)) void this.#publish(key);
    else this.#repair(key, connection);
  }

  /** Once per connection, so that a device that never agrees, or a second console, cannot cause a storm. */
  #repair(key: DeviceKey, connection: Connection): void {
    const rev = this.desired(key)?.rev;
    if (rev === undefined || this.#hasAnswered(key, rev) || this.#connections.of(key) !== connection) return;
    if (this.#repaired.has(connection) || this.#waiting.has(connection) || connection.ended) return;
    const waitMs = (this.#publishedAt.get(connection) ?? -Infinity) + ANSWER_MS - performance.now();
    if (waitMs > 0) {
      const lookAgain = (): void => {
        this.#waiting.delete(connection);
        this.#repair(key, connection);
      };
      this.#waiting.set(connection, setTimeout(lookAgain, waitMs));
    } else {
      this.#repaired.add(connection);
      void this.#publish(key);
    }
  }

  async #publish(key: DeviceKey): Promise<void> {
    const document = this.#resolver.documentOf(key);
    const connection = this.#connections.of(key);
    if (connection) this.#publishedAt.set(connection, performance.now());
    this.#markSent(key, document.rev);
    if (!(await publishDown(this.#core, key, "config", document))) this.#markSent(key, undefined);
  }

  #markSent({ game, device }: DeviceKey, rev: string | undefined): void {
    const path = devicePath({ game, device });
    const overwritten = rev === undefined;
    if (overwritten || this.#sent.get(path) === undefined) this.#table.put(path, { game, device, overwritten });
    this.#sent.set(path, rev);
  }
}
