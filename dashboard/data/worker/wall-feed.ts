import type { Api } from "../../../shared/api/client.ts";
import type { BodyFrame } from "../../../shared/kinds/physics/body-frame.ts";
import type { UpKind } from "../../../shared/protocol/registry.ts";
import { feedTopic, type SessionKey, sessionPath } from "../../../shared/protocol/topics.ts";
import { picturesAt } from "../../../shared/screen/picture-chain.ts";
import type { Entry } from "../../../shared/timeline/entry.ts";
import { Timeline } from "../../../shared/timeline/timeline.ts";
import { worldOf } from "../../../shared/world/world-steps.ts";
import { BoardMotion } from "../../twin/board/board-motion.ts";
import {
  boardMiniature,
  canSketch,
  type Miniature,
  type Miniatures,
  worldMiniatures,
} from "../../twin/wall/miniature.ts";
import type { WorldPicture, WorldPictures } from "../../twin/wall/world-pictures.ts";
import type { Connection } from "../connection.ts";
import { feedEntries, fetchEntries } from "../entries.ts";
import { Playout } from "../playback/playout.ts";

const KINDS: UpKind[] = ["board", "scene", "physics", "screen", "holding"];
/** How much history is kept. It is more than the jitter buffer's longest delay. */
const KEPT_MS = 600;
/** A window that begins after the end of a session holds just its latest state. */
const AFTER_THE_END = { from: Number.MAX_SAFE_INTEGER, to: Infinity };
const RETRY_MS = 2000;
const SCREEN_PERIOD_MS = 250;

/** An empty miniature, shown in place of a world that its device no longer sends. */
const blank = (): Miniature => ({ width: 1, height: 1, quads: new Float32Array(), looks: [] });

/** Follows the live end of one session, and keeps no history. */
class WatchedSession {
  readonly #timeline = new Timeline();
  readonly #playout = new Playout();
  readonly #motion = new BoardMotion();
  readonly #ending = new AbortController();
  #world?: { sceneId?: number; step?: BodyFrame; draw: (step?: BodyFrame) => Miniature };

  readonly #openPicture: () => WorldPicture | undefined;
  #picture?: WorldPicture;
  #wasHeld = false;
  /** The last `screen` picture that the page was given, and when. */
  #screen: { id?: number; atMs: number } = { atMs: -Infinity };

  constructor(api: Api, connection: Connection, key: SessionKey, openPicture: () => WorldPicture | undefined) {
    this.#openPicture = openPicture;
    const { signal } = this.#ending;
    const backfill = (): void => {
      const check = this.#timeline.expect(KINDS, AFTER_THE_END.from, Infinity);
      fetchEntries(api, key, { ...AFTER_THE_END, kinds: KINDS }, signal).then(
        (entries) => {
          check(entries);
          this.#take(entries);
        },
        () => signal.aborted || setTimeout(backfill, RETRY_MS),
      );
    };
    for (const kind of KINDS) {
      // Subscriptions are confirmed in order, so all are active once the last one is.
      const onReady = kind === KINDS.at(-1) ? backfill : undefined;
      const onMessage = (_: string, records: Uint8Array): void => this.#take(feedEntries(records, key.session));
      signal.addEventListener("abort", connection.subscribe(feedTopic(key, kind), onMessage, onReady));
    }
  }

  /** Its miniature, if that has changed since the last call. */
  change(nowMs: number): Miniature | undefined {
    const timeline = this.#timeline;
    const isHeld = timeline.isHeldAt(Infinity);
    const hasTurned = isHeld !== this.#wasHeld;
    this.#wasHeld = isHeld;
    if (hasTurned) this.#forgetWorld();
    if (isHeld && !timeline.latestAt("board", Infinity)) return hasTurned ? blank() : undefined;
    if (!isHeld && timeline.latestAt("screen", Infinity)) return this.#newPictures(nowMs);
    const scene = timeline.latestAt("scene", Infinity);
    if (isHeld || (!scene && !timeline.latestAt("physics", Infinity))) {
      const changed = this.#motion.show(timeline, Infinity, nowMs) || this.#motion.isMoving || hasTurned;
      const { board } = this.#motion;
      return changed && board ? boardMiniature(board, this.#motion.tilesAt(nowMs)) : undefined;
    }
    const step = worldOf(timeline).stepAt(this.#playout.timeAt(nowMs)) ?? worldOf(timeline).stepAt(Infinity);
    const world = this.#world;
    const sameScene = world && world.sceneId === scene?.id;
    if (sameScene && world.step === step && !this.#picture) return undefined;
    if (this.#picture || !canSketch(scene?.value, step)) {
      this.#picture ??= this.#openPicture();
      return this.#picture?.take(scene?.value, step);
    }
    const draw = sameScene && world.step ? world.draw : worldMiniatures(scene?.value, step);
    this.#world = { sceneId: scene?.id, step, draw };
    return draw(step);
  }

  close(): void {
    this.#ending.abort();
    this.#picture?.close();
  }

  #forgetWorld(): void {
    this.#picture?.close();
    [this.#picture, this.#world, this.#screen] = [undefined, undefined, { atMs: -Infinity }];
  }

  #newPictures(nowMs: number): Miniature | undefined {
    if (nowMs - this.#screen.atMs < SCREEN_PERIOD_MS) return undefined;
    const chain = picturesAt(this.#timeline, Infinity);
    const pictures = chain.slice(chain.findIndex(({ id }) => id === this.#screen.id) + 1);
    if (pictures.length === 0) return undefined;
    this.#screen = { id: chain.at(-1)?.id, atMs: nowMs };
    return { width: 0, height: 0, quads: new Float32Array(), looks: [], pictures };
  }

  #take(entries: Entry[]): void {
    for (const entry of entries) this.#timeline.add(entry);
    this.#timeline.keep(this.#timeline.endT - KEPT_MS);
    this.#playout.observe(this.#timeline, performance.now());
  }
}

/** The miniatures of the sessions that are on the screen. It subscribes to nothing else. */
export class WallFeed {
  readonly #api: Api;
  readonly #connection: Connection;
  readonly #watched = new Map<string, WatchedSession>();
  #loading?: Promise<void>;
  #pictures?: WorldPictures;

  constructor(api: Api, connection: Connection) {
    this.#api = api;
    this.#connection = connection;
  }

  watch(sessions: SessionKey[]): void {
    const wanted = new Map(sessions.map((key) => [sessionPath(key), key]));
    for (const [path, session] of this.#watched) {
      if (!wanted.has(path) && this.#watched.delete(path)) session.close();
    }
    for (const [path, key] of wanted) {
      if (this.#watched.has(path)) continue;
      this.#watched.set(
        path,
        new WatchedSession(this.#api, this.#connection, key, () => this.#loadPictures()?.open(key.game)),
      );
    }
  }

  /** Those that have changed since the last call. */
  changes(nowMs: number): Miniatures {
    const changed: Miniatures = new Map();
    for (const [path, session] of this.#watched) {
      const miniature = session.change(nowMs);
      if (miniature) changed.set(path, miniature);
    }
    return changed;
  }

  /** Loads the twin's renderer when a world first needs it. Without WebGL in workers, such cards stay empty. */
  #loadPictures(): WorldPictures | undefined {
    this.#loading ??= import("../../twin/wall/world-pictures.ts")
      .then(({ WorldPictures }) => {
        this.#pictures = new WorldPictures(this.#api);
      })
      .catch((error) => console.warn("The miniatures of worlds with art cannot be drawn.", error));
    return this.#pictures;
  }
}
