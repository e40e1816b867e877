import { Paint } from "../../../../shared/world/paint.ts";
import { paintTint } from "./colors.ts";
import type { Drawer } from "./context.ts";
import type { Frame, GameObject, Placed } from "./parts.ts";
import { piecesOfFrame } from "./sprites.ts";

interface Particle extends Placed {
  frame: Frame;
  alpha: number;
  tint: number;
  lifeCurrent: number;
}

export interface ParticleEmitter extends GameObject {
  alive: Particle[];
}

interface Bob {
  x: number;
  y: number;
  frame: Frame;
  alpha: number;
  tint: number;
  visible: boolean;
  flipX: boolean;
  flipY: boolean;
}

const lives = new WeakMap<Particle, { leftMs: number }>();

/**
 * The key for a particle's current life. Phaser reuses dead particles, and a single body would be seen to fly back to
 * the emitter.
 */
function lifeOf(particle: Particle): object {
  const last = lives.get(particle);
  const life = last && particle.lifeCurrent <= last.leftMs ? last : { leftMs: 0 };
  if (life !== last) lives.set(particle, life);
  life.leftMs = particle.lifeCurrent;
  return life;
}

export const drawEmitter: Drawer<ParticleEmitter> = (emitterNode, emitter, context) => {
  for (const particle of emitter.alive) {
    const node = particle.alpha > 0 && emitterNode.child(lifeOf(particle));
    if (!node) continue;
    const { frame } = particle;
    node.place(particle.x, particle.y, particle.rotation, particle.scaleX, particle.scaleY);
    node.paint(Paint.alpha, Math.min(1, particle.alpha));
    paintTint(node, particle.tint, emitter, context);
    if (!node.changed(frame)) continue;
    const box = { x: -frame.width / 2, y: -frame.height / 2, width: frame.width, height: frame.height };
    node.show({ kind: "Particle", pieces: piecesOfFrame(frame, box, context.images.regionOf(frame), context) });
  }
};

export const drawBlitter: Drawer<GameObject & { children: { list: Bob[] } }> = (blitterNode, blitter, context) => {
  for (const bob of blitter.children.list) {
    const node = blitterNode.child(bob);
    if (!node) continue;
    const { frame, flipX, flipY } = bob;
    node.place(bob.x, bob.y, 0, 1, 1);
    node.paint(Paint.alpha, bob.alpha);
    paintTint(node, bob.tint, {}, context);
    if (!bob.visible) node.hide();
    if (!node.changed(frame, flipX, flipY)) continue;
    const [x, width] = flipX ? [frame.x + frame.width, -frame.width] : [frame.x, frame.width];
    const [y, height] = flipY ? [frame.y + frame.height, -frame.height] : [frame.y, frame.height];
    const pieces = piecesOfFrame(frame, { x, y, width, height }, context.images.regionOf(frame), context);
    node.show({ kind: "Bob", pieces });
  }
};
