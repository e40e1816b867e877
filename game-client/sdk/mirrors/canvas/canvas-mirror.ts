import type { Connection } from "../../options.ts";
import type { Channel } from "../../orders.ts";
import type { CanvasMirrorOptions, GameCanvas } from "./canvas-types.ts";
import { GlKeeper } from "./gl-keeper.ts";
import type { Gl } from "./gpu-draws.ts";
import { presentationOf } from "./presentation.ts";
import type { Presentation } from "./screen-messages.ts";
import { screenSettings } from "./screen-settings.ts";
import { ScreenWorkerClient, type Taken } from "./screen-worker-client.ts";
import { dropSnapshot, type Snapshot, snapshotOf } from "./snapshot.ts";

const TAINTED =
  "the canvas is tainted by an image from another origin. Load such images with " +
  'crossOrigin = "anonymous", from a server that sends Access-Control-Allow-Origin';
/**
 * A kept frame counts as the game's last if no other has come by two checks this far apart. Two are needed because a
 * hitch lets one check run.
 */
const CHECK_MS = 80;
/** How often the canvas's styles are read. Each read may make the browser compute them. */
const PRESENTATION_MS = 2000;

export interface MirroredCanvas {
  channel: Channel;
  canvas: GameCanvas;
  options: CanvasMirrorOptions;
  first: Snapshot;
  /** Ends the mirror, and tells the developer why. */
  fail(why: string): void;
}

/** A frame that was drawn before the next picture was due. It is kept in case it is the game's last. */
interface Kept {
  wasSeen?: boolean;
  take(): Snapshot;
  drop?(): void;
}

/**
 * Takes a canvas's pictures, one at a time, for a worker to encode. A 2D canvas keeps its picture, so a timer reads it.
 * A WebGL or WebGPU canvas can be read only just after the game has drawn on it.
 */
export class CanvasMirror {
  readonly #mirrored: MirroredCanvas;
  readonly #periodMs: number;
  readonly #worker: ScreenWorkerClient;
  /** Whether the canvas keeps its picture between frames. Undefined until that is known. */
  #holdsPicture?: boolean;
  #taking?: Promise<void>;
  #dueAtMs = 0;
  #timer?: ReturnType<typeof setTimeout>;
  #kept?: Kept;
  #keeper?: GlKeeper;
  /** How many of the game's callbacks drew in the display's current frame, and in the one before. */
  #draws = { frame: undefined as unknown, now: 0, before: 0 };
  #presentation?: Presentation & { atMs: number };
  #wasOffline = false;
  readonly #ended = new AbortController();

  constructor(mirrored: MirroredCanvas) {
    const { channel, canvas, options, first, fail } = mirrored;
    const settings = screenSettings(options ?? {});
    this.#mirrored = mirrored;
    this.#periodMs = 1000 / settings.fps;
    this.#worker = new ScreenWorkerClient(settings, {
      picture: (picture, takenT) => channel.send({ type: "picture", t: channel.now(), takenT, ...picture }),
      fail,
    });
    const forget = (): void => {
      this.#kept = this.#keeper = undefined;
    };
    (canvas as HTMLCanvasElement).addEventListener("webglcontextlost", forget, { signal: this.#ended.signal });
    this.#take(first);
  }

  drawn(gl?: Gl): void {
    const { canvas, channel } = this.#mirrored;
    const t = channel.now();
    this.#holdsPicture = false;
    this.#kept?.drop?.();
    this.#kept = undefined;
    if (this.#endsFrame() && !this.#taking && performance.now() >= this.#dueAtMs) this.#take(snapshotOf(canvas, t));
    else if (gl && (this.#keeper || GlKeeper.suits(gl))) {
      this.#keeper ??= new GlKeeper(gl);
      const keeper = this.#keeper;
      keeper.keep();
      this.#kept = { take: () => ({ t, image: Promise.resolve(keeper.read()) }) };
    } else {
      const snapshot = snapshotOf(canvas, t);
      this.#kept = { take: () => snapshot, drop: () => dropSnapshot(snapshot) };
    }
    this.#wake(CHECK_MS);
  }

  /** Sends a keyframe after an outage, since the console may be another one, or may lack the last keyframe. */
  hear({ state }: Connection): void {
    if (state === "online" && this.#wasOffline) this.#worker.repeat(this.#mirrored.channel.now());
    this.#wasOffline = state !== "online";
  }

  async settle(): Promise<void> {
    await this.#taking;
    if (!this.#taking) this.#takeCurrent();
    await this.#taking;
    await this.#worker.settle();
  }

  stop(): void {
    this.#ended.abort();
    clearTimeout(this.#timer);
    this.#kept?.drop?.();
    this.#keeper?.close();
    this.#worker.close();
  }

  /** Whether this is likely the frame's last draw. A game may draw in several callbacks, such as scene and menus. */
  #endsFrame(): boolean {
    // A game in a worker has no page.
    const frame = globalThis.document?.timeline.currentTime ?? performance.now();
    if (frame !== this.#draws.frame) this.#draws = { frame, now: 0, before: this.#draws.now };
    return ++this.#draws.now >= this.#draws.before;
  }

  #wake(afterMs: number): void {
    if (this.#ended.signal.aborted) return;
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      this.#check();
    }, Math.ceil(afterMs));
  }

  #check(): void {
    const kept = this.#kept;
    const waitMs = this.#dueAtMs - performance.now();
    if (this.#taking || (this.#holdsPicture === false && !kept)) return;
    if (kept && !kept.wasSeen) {
      kept.wasSeen = true;
      this.#wake(CHECK_MS);
    } else if (waitMs > 0) this.#wake(waitMs);
    else this.#takeCurrent();
  }

  #takeCurrent(): void {
    const { canvas, channel } = this.#mirrored;
    if (this.#ended.signal.aborted) return;
    const snapshot = this.#holdsPicture === false ? this.#kept?.take() : snapshotOf(canvas, channel.now());
    this.#kept = undefined;
    if (snapshot) this.#take(snapshot);
  }

  #take({ t, image }: Snapshot): void {
    // A picture that is a little late does not delay the next.
    this.#dueAtMs = Math.max(this.#dueAtMs, performance.now() - this.#periodMs / 2) + this.#periodMs;
    this.#taking = image
      .then((image) => image && this.#worker.encode({ t, image, ...this.#present() }))
      .then(
        (answer) => this.#taken(answer),
        // A bitmap of a tainted canvas can be made, but cannot be posted to a worker.
        (error) => this.#mirrored.fail(error.name === "DataCloneError" ? TAINTED : error.message),
      );
  }

  #taken(answer?: Taken): void {
    this.#taking = undefined;
    this.#dueAtMs = Math.max(this.#dueAtMs, answer?.restMs ? performance.now() + answer.restMs : 0);
    if (answer?.wasDrawn) this.#holdsPicture ??= holdsPicture(this.#mirrored.canvas);
    this.#wake(this.#holdsPicture === false ? CHECK_MS : this.#dueAtMs - performance.now());
  }

  #present(): Presentation {
    const atMs = performance.now();
    if (!this.#presentation || atMs - this.#presentation.atMs > PRESENTATION_MS)
      this.#presentation = { ...presentationOf(this.#mirrored.canvas), atMs };
    return this.#presentation;
  }
}

/** Call this only for a canvas that has a context, or `getContext` would create one. */
function holdsPicture(canvas: GameCanvas): boolean {
  try {
    return ["2d", "bitmaprenderer"].some((type) => canvas.getContext(type as "2d"));
  } catch {
    // The canvas was transferred to a worker, and the page keeps showing its last frame.
    return true;
  }
}
