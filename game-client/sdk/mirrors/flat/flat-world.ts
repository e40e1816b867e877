import { protocolLimits } from "../../../../shared/protocol/limits.ts";
import type { LookValues } from "../../../../shared/world/looks.ts";
import type { ArtQueue } from "../art/art-queue.ts";
import { LiveLooks } from "../live-looks.ts";
import type { MirrorHost } from "../mirror-host.ts";
import { backdropOf } from "../page-backdrop.ts";
import { frameBudget, type Sampled } from "../sampler.ts";
import { WorldWriter } from "../world-writer.ts";
import { FlatLooks } from "./flat-looks.ts";
import { FlatNode, type NodeContext } from "./flat-node.ts";
import type { FlatScreen } from "./flat-types.ts";
import { RationedChanges } from "./rationed-changes.ts";

/** How long one step may spend on new objects. The rest are read between frames. */
const SLICE_MS = 3;
/** State has a budget because a 2D game's objects often hold timers and speeds, which would be most of the traffic. */
const STATE_BYTES_PER_SECOND = 1024;
/** Styles are read this seldom, because reading one makes the browser recompute them all. */
const STYLE_PERIOD_MS = 5000;

function styleOf(canvas: FlatScreen["canvas"], isOpaque: boolean): LookValues {
  if (!("isConnected" in canvas)) return {};
  const element = canvas as HTMLCanvasElement;
  const isPixelated = /pixelated|crisp/.test(getComputedStyle(element).imageRendering);
  return { ...(isOpaque ? {} : backdropOf(element)), ...(isPixelated && { pixelated: true }) };
}

/** The twin's world of a 2D game. An adapter describes the game to it in each walk. */
export class FlatWorld {
  readonly root: FlatNode;
  readonly looks: LiveLooks;
  /** True when frames have stopped or the twin is being flushed. Checks that usually take turns must then all run. */
  isThorough = false;
  /** Counts the walks, so that an adapter can spread costly checks over several of them. */
  turn = 0;
  readonly #context: NodeContext;
  readonly #ids = new WeakMap<object, number>();
  #lastId = 0;
  #room = 0;
  #screen?: FlatScreen;
  #walked = { t: Number.NaN, isThorough: false };
  #hasTime = (): boolean => true;
  #isPartial = false;

  constructor(host: MirrorHost, art: ArtQueue | undefined, bytesPerSecond: number | undefined, t: number) {
    const writer = new WorldWriter(host.steps);
    this.looks = new LiveLooks(writer, t);
    const looks = new FlatLooks(this.looks, art);
    const admit = (key: object | undefined): number | undefined => {
      if (this.#room <= 0)
        host.channel.lose(
          "overLimit",
          `Objects past ${protocolLimits.maxBodies} are left out of the twin; use "filter".`,
        );
      if (this.#room <= 0 || !this.hasTime()) return undefined;
      this.#room--;
      return key ? this.idOf(key) : ++this.#lastId;
    };
    const [changing, states] = [new RationedChanges(bytesPerSecond), new RationedChanges(STATE_BYTES_PER_SECOND)];
    this.#context = { writer, looks, changing, states, nodes: new WeakMap(), walk: 1, open: [], admit };
    this.root = new FlatNode(this.#context, this, 0);
  }

  /** Call it once in each walk. */
  screen(screen: FlatScreen): void {
    const isFirst = !this.#screen;
    this.#screen = screen;
    if (!isFirst) return;
    let style = { atMs: -Infinity, isOpaque: true, values: {} };
    const describe = (): { type: "setting"; values: LookValues } => {
      const { canvas, width, height, background, isSmooth } = this.#screen as FlatScreen;
      const isOpaque = background >>> 24 === 0xff;
      if (performance.now() - style.atMs > STYLE_PERIOD_MS || isOpaque !== style.isOpaque)
        style = { atMs: performance.now(), isOpaque, values: styleOf(canvas, isOpaque) };
      const sizes = { screen: [width, height], pixels: [canvas.width, canvas.height] };
      return {
        type: "setting",
        values: { ...sizes, screenColor: background >>> 0, aliased: !isSmooth, ...style.values },
      };
    };
    this.looks.hold(this.looks.of(this, () => ({ kind: "Setting", urgent: true, describe })));
  }

  /** The id of an object's body, also before the walk has met it. */
  idOf(key: object): number {
    const id = this.#ids.get(key) ?? ++this.#lastId;
    this.#ids.set(key, id);
    return id;
  }

  /** Whether this walk has met an object. */
  has(key: object): boolean {
    return this.#context.nodes.get(key)?.walked === this.#context.walk;
  }

  /** Ask this before anything costly. If it returns false, the game is walked again between frames. */
  hasTime(): boolean {
    this.#isPartial ||= !this.#hasTime();
    return !this.#isPartial;
  }

  /** Sends the frame of time `t` as one step. */
  sample(t: number, isIdle: boolean, read: (world: FlatWorld) => void): Sampled {
    const context = this.#context;
    const { writer, changing, states, open } = context;
    this.#hasTime = frameBudget(SLICE_MS);
    this.#isPartial = false;
    // Do not walk the same frame twice: by now the objects may hold changes that the player has not seen.
    if (t !== this.#walked.t || (isIdle && !this.#walked.isThorough)) {
      this.turn++;
      this.#room = writer.roomForBodies;
      this.isThorough = isIdle;
      this.root.visit();
      read(this);
      if (!this.#isPartial) this.#walked = { t, isThorough: isIdle };
    }
    const areLeft = [states, changing].map((changes) => changes.send(this.#hasTime, isIdle)).includes(true);
    while (open.length > 0) open.pop()?.close();
    // From here on, no node counts as visited by the current walk.
    context.walk++;
    const looksRead = this.looks.update(t, this.#hasTime, isIdle);
    writer.endStep(t);
    return { looksRead, isPartial: this.#isPartial || areLeft || this.looks.hasStale };
  }
}
