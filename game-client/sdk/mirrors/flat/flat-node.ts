import type { BodyState } from "../../../../shared/kinds/physics.ts";
import { Paint } from "../../../../shared/world/paint.ts";
import { stateOf } from "../../../../shared/world/state.ts";
import type { LiveLook } from "../live-looks.ts";
import type { WorldWriter } from "../world-writer.ts";
import { type FlatLooks, PictureImage } from "./flat-looks.ts";
import type { FlatCamera, FlatPicture, FlatShape } from "./flat-types.ts";
import { NodePaint, USUAL_PAINT } from "./node-paint.ts";
import { makeRise } from "./order-keys.ts";
import { CHARS_PER_BYTE, type RationedChanges } from "./rationed-changes.ts";

/** At this distance from the origin, one quantum of an angle or a scale moves a point by half a pixel. */
const COARSE_REACH = 500;
/** Below this scale, one quantum of a position is less than half a pixel. */
const COARSE_SCALE = 4;
const TURN = 2 * Math.PI;
const Stale = { identity: 1, pose: 2, form: 4, look: 8, state: 16 } as const;

export type NodeKey = object | number | string;

/** What the nodes of one world share. */
export interface NodeContext {
  readonly writer: WorldWriter;
  readonly looks: FlatLooks;
  readonly changing: RationedChanges;
  readonly states: RationedChanges;
  readonly nodes: WeakMap<object, FlatNode>;
  /** The number of the walk that is under way. */
  walk: number;
  /** The nodes that have something to send or to check when the walk ends, each after its parent. */
  readonly open: FlatNode[];
  /** Returns the body id for a new node, or undefined while there is no room or no time for one. */
  admit(key: object | undefined): number | undefined;
}

/**
 * One of the game's objects, and what was last sent of it. In each walk over the game, an adapter describes the object
 * and visits its children in drawing order. A child that is not visited is removed.
 */
export class FlatNode {
  x = 0;
  y = 0;
  angle = 0;
  scaleX = 1;
  scaleY = 1;
  /** The number of the last walk that visited it. */
  walked = 0;
  /** Free for the adapter to remember anything about this object. */
  memo?: unknown;
  /** The body's id. The root is not a body, and has 0. */
  readonly id: number;
  readonly #key: NodeKey;
  readonly #context: NodeContext;
  #parent?: FlatNode;
  #children: FlatNode[] = [];
  /** `#cursor` is where the next child is expected. `#newChildren` is set once the children differ from last walk's. */
  #cursor = 0;
  #newChildren?: FlatNode[];
  /** The children whose keys are not objects, or are also the key of another node. */
  #locals?: Map<NodeKey, FlatNode>;
  #index = 0;
  #order = Number.NaN;
  #handle = -1;
  #stale: number = Stale.identity | Stale.pose;
  #isOpen = false;
  /** It has a paint, children or a `hide`, each of which ends unless the next walk repeats it. */
  #isWatched = false;
  #isHidden = false;
  #wasHidden = false;
  #label = "";
  #reach = 0;
  #state?: BodyState;
  #paint?: NodePaint;
  #look?: LiveLook;
  #picture?: PictureImage;
  #signs?: unknown[];

  constructor(context: NodeContext, key: NodeKey, id: number) {
    this.#context = context;
    this.#key = key;
    this.id = id;
  }

  /**
   * Visits a child. Returns undefined while there is no room or time for a new one. A key that is not an object is
   * local to this node.
   */
  child(key: NodeKey): FlatNode | undefined {
    const { walk } = this.#context;
    const expected = this.#children[this.#cursor];
    const isExpected = expected && expected.#key === key && expected.#parent === this && expected.walked !== walk;
    const child = isExpected ? expected : this.#find(key);
    if (!child) return undefined;
    if (isExpected) this.#cursor++;
    this.#newChildren?.push(child);
    child.visit();
    return child;
  }

  name(label: string): void {
    if (label === this.#label) return;
    this.#label = label;
    this.#mark(Stale.identity);
  }

  place(x: number, y: number, angle: number, scaleX: number, scaleY: number): void {
    const isSameForm = angle === this.angle && scaleX === this.scaleX && scaleY === this.scaleY;
    if (isSameForm && x === this.x && y === this.y) return;
    this.x = x;
    this.y = y;
    this.angle = angle;
    this.scaleX = scaleX;
    this.scaleY = scaleY;
    this.#mark(isSameForm ? Stale.pose : Stale.pose | Stale.form);
  }

  placeByMatrix(a: number, b: number, c: number, d: number, x: number, y: number): void {
    const area = a * d - b * c;
    // A mirrored matrix can be read as a flip of either axis. Choose the one that needs no half turn.
    const sign = area < 0 && a < 0 ? -1 : 1;
    const scaleX = Math.sqrt(a * a + b * b) * sign;
    const angle = scaleX ? Math.atan2(b * sign, a * sign) : Math.atan2(-c, d);
    const scaleY = scaleX ? area / scaleX : Math.sqrt(c * c + d * d);
    if (area) this.paint(Paint.skew, Math.round(((a * c + b * d) / area) * 1e6) / 1e6);
    this.place(x, y, angle + (Math.round((this.angle - angle) / TURN) || 0) * TURN, scaleX, scaleY);
  }

  /** Makes this node a camera that looks at its parent. Call it instead of `place`. */
  camera({ viewport, matrix: [a, b, c, d, tx, ty], scrollX, scrollY, bit = 0 }: FlatCamera): void {
    const { x, y, width, height } = viewport;
    const [area, middleX, middleY] = [a * d - b * c, x + width / 2 - tx, y + height / 2 - ty];
    const [seenX, seenY] = [(d * middleX - c * middleY) / area, (a * middleY - b * middleX) / area];
    this.placeByMatrix(d / area, -b / area, -c / area, a / area, seenX, seenY);
    const [shiftX, shiftY] = [scrollX - seenX + width / 2, scrollY - seenY + height / 2];
    const view = { viewX: x, viewY: y, viewWidth: width, viewHeight: height, shiftX, shiftY, bit };
    for (const [field, value] of Object.entries(view)) this.paint(Paint[field as keyof typeof view], value);
    this.#reach = Infinity;
  }

  /** Hides the node for this walk. If the walk visits none of its children, they stay as they were. */
  hide(): void {
    this.#isHidden = true;
    this.#mark(0);
  }

  /** Sets a field of `Paint` for this walk only. */
  paint(field: number, value: number): void {
    if (value === USUAL_PAINT[field]) return;
    this.#paint ??= new NodePaint();
    this.#paint.set(field, value);
    this.#mark(0);
  }

  /** Takes the object's numbers, strings and booleans. They stay until the next call. Changes are sent within a budget. */
  state(values: object | undefined): void {
    const state = values && stateOf(values, this.#state);
    if (state === this.#state) return;
    this.#state = state;
    if (this.#handle < 0) this.#mark(Stale.state);
    else
      this.#context.states.ask(this, () => {
        this.#mark(Stale.state);
        return JSON.stringify(state ?? "").length / CHARS_PER_BYTE;
      });
  }

  /** Whether any argument differs from the last call's. It lets an adapter make a shape only when it has to. */
  changed(
    a?: unknown,
    b?: unknown,
    c?: unknown,
    d?: unknown,
    e?: unknown,
    f?: unknown,
    g?: unknown,
    h?: unknown,
  ): boolean {
    const s = this.#signs;
    if (
      s &&
      s[0] === a &&
      s[1] === b &&
      s[2] === c &&
      s[3] === d &&
      s[4] === e &&
      s[5] === f &&
      s[6] === g &&
      s[7] === h
    )
      return false;
    this.#signs = [a, b, c, d, e, f, g, h];
    return true;
  }

  /** Shows a shape, which stays until something else is shown. */
  show(shape: FlatShape | undefined): void {
    this.#endLook();
    const { look, reach = 0 } = shape ? this.#context.looks.ofShape(shape, this.#look !== undefined) : {};
    this.#setLook(look, reach);
  }

  /** Shows a shape that may change in every frame. The first is sent at once, and later ones within a budget. */
  showChanging(describe: () => FlatShape | undefined): void {
    const { changing, looks } = this.#context;
    const send = (): number => {
      const before = looks.bytes;
      this.show(describe());
      return looks.bytes - before;
    };
    if (this.#look) changing.ask(this, send);
    else send();
  }

  /** Shows a picture. Call it only when the picture has changed, since each call has it taken again. */
  showPicture(picture: FlatPicture): void {
    this.#context.changing.forget(this);
    this.#picture ??= new PictureImage(picture);
    this.#picture.latest = picture;
    this.#picture.version++;
    this.#setLook(this.#context.looks.ofPicture(this.#picture), Math.max(picture.box.width, picture.box.height));
  }

  /** Marks the node as visited by this walk. */
  visit(): void {
    this.walked = this.#context.walk;
    if (this.#isWatched) this.#mark(0);
  }

  /** Sends what has changed. A node is closed after its children. */
  close(): void {
    this.#isOpen = false;
    if (!this.#parent && this.id) return;
    if (this.walked === this.#context.walk) {
      if (this.#isHidden !== this.#wasHidden) this.#stale |= Stale.pose;
      this.#wasHidden = this.#isHidden;
      this.#isHidden = false;
      if (!this.#wasHidden || this.#cursor > 0 || this.#newChildren) this.#closeChildren();
    }
    if (this.#stale && this.#parent) this.#send(this.#parent);
    if (this.walked === this.#context.walk) this.#paint?.send(this.#context.writer, this.#handle);
    this.#isWatched = this.#wasHidden || this.#children.length > 0 || this.#paint?.isUsual === false;
  }

  #mark(stale: number): void {
    this.#stale |= stale;
    if (this.#isOpen) return;
    this.#isOpen = true;
    this.#context.open.push(this);
  }

  /** Finds or creates a child that is not at the same place as in the last walk. */
  #find(key: NodeKey): FlatNode | undefined {
    const context = this.#context;
    const shared = typeof key === "object" ? context.nodes.get(key) : undefined;
    const ownKey = typeof key === "object" && shared?.walked !== context.walk ? key : undefined;
    let child = ownKey ? shared : this.#locals?.get(key);
    if (child?.walked === context.walk) return undefined;
    if (!child) {
      const id = context.admit(ownKey);
      if (id === undefined) return undefined;
      child = new FlatNode(context, key, id);
      if (ownKey) context.nodes.set(ownKey, child);
      else this.#locals = (this.#locals ?? new Map()).set(key, child);
    }
    this.#mark(0);
    this.#newChildren ??= this.#children.slice(0, this.#cursor);
    if (child.#parent === this) this.#cursor = child.#index + 1;
    else {
      child.#parent = this;
      child.#order = Number.NaN;
      child.#mark(Stale.identity);
    }
    return child;
  }

  #closeChildren(): void {
    const [before, cursor] = [this.#children, this.#cursor];
    const children = this.#newChildren ?? (cursor < before.length ? before.slice(0, cursor) : before);
    [this.#children, this.#newChildren, this.#cursor] = [children, undefined, 0];
    if (children === before) return;
    const { walk, writer } = this.#context;
    for (const child of before) if (child.#parent === this && child.walked !== walk) child.#remove(this);
    const orders = children.map((child) => child.#order);
    makeRise(orders);
    for (let i = 0; i < children.length; i++) {
      const child = children[i] as FlatNode;
      child.#index = i;
      const order = orders[i] as number;
      // The order is never 0, so that every body of a 2D game has a paint.
      if (order !== child.#order) writer.paint(child.#handle, Paint.order, order < 0 ? order : order + 1);
      child.#order = order;
    }
  }

  #send(parent: FlatNode): void {
    const { writer } = this.#context;
    const stale = this.#stale;
    this.#stale = 0;
    if (stale & Stale.identity) {
      const identity = { id: this.id, label: this.#label, parent: parent.id || undefined };
      if (this.#handle < 0) this.#handle = writer.join(identity);
      else writer.identify(this.#handle, identity);
    }
    if (stale & Stale.pose) {
      let scale = 1;
      for (let above: FlatNode | undefined = parent; above; above = above.#parent) scale *= Math.abs(above.scaleX);
      const need = Math.max(scale / COARSE_SCALE, stale & Stale.form ? (this.#reach * scale) / COARSE_REACH : 0);
      writer.moveFlat(this.#handle, this, !this.#wasHidden, need > 10 ? 2 : need > 1 ? 1 : 0);
      const reach = Math.max(Math.abs(this.x), Math.abs(this.y)) + this.#reach * Math.abs(this.scaleX);
      if (reach > parent.#reach) parent.#reach = reach;
    }
    if (stale & Stale.look) writer.paint(this.#handle, Paint.look, this.#look?.number ?? 0);
    if (stale & Stale.state) writer.detail(this.#handle, this.#state && { state: this.#state });
  }

  #endLook(): void {
    this.#context.changing.forget(this);
    if (this.#picture) this.#picture.isGone = true;
    this.#picture = undefined;
  }

  #setLook(look: LiveLook | undefined, reach: number): void {
    if (look === this.#look) return;
    const { live } = this.#context.looks;
    live.hold(look);
    live.release(this.#look);
    this.#look = look;
    this.#reach = Math.max(this.#reach, reach);
    this.#mark(Stale.look);
  }

  #remove(parent: FlatNode): void {
    const { nodes, looks, writer } = this.#context;
    for (const child of this.#children) if (child.#parent === this) child.#remove(this);
    if (parent.#locals?.get(this.#key) === this) parent.#locals.delete(this.#key);
    else nodes.delete(this.#key as object);
    this.#parent = undefined;
    this.#context.states.forget(this);
    this.#endLook();
    looks.live.release(this.#look);
    writer.leave(this.#handle);
  }
}
