import type { Stage } from "../../engine/draw/stage.ts";
import { ARENA, type Block, slabsOf } from "../rules/arena.ts";

const GROUND = "#11131f";
/** Room for the rim and its glow, in metres. */
const BORDER = 0.6;
/** A canvas measures a shadow in pixels, whatever its transform. */
const SHADOW_PX = 36;

function paintFloor(pen: CanvasRenderingContext2D): void {
  const { width, height } = ARENA;
  const sides = (left: string, middle: string, right: string): CanvasGradient => {
    const gradient = pen.createLinearGradient(-width / 2, 0, width / 2, 0);
    [left, middle, right].forEach((color, i) => void gradient.addColorStop(i / 2, color));
    return gradient;
  };
  Object.assign(pen, {
    fillStyle: sides("#4f8fe0", "#6b6fc0", "#e0607a"),
    shadowColor: "#6b6fc088",
    shadowBlur: SHADOW_PX,
  });
  pen.beginPath();
  pen.roundRect(-width / 2 - 0.12, -height / 2 - 0.12, width + 0.24, height + 0.24, 0.24);
  pen.fill();
  Object.assign(pen, { fillStyle: sides("#16294a", "#1c1f3a", "#381c38"), shadowBlur: 0 });
  pen.beginPath();
  pen.roundRect(-width / 2, -height / 2, width, height, 0.12);
  pen.fill();

  pen.fillStyle = "#ffffff07";
  for (let col = 0; col < width; col++) {
    for (let row = col % 2; row < height; row += 2) pen.fillRect(col - width / 2, row - height / 2, 1, 1);
  }
  Object.assign(pen, { strokeStyle: "#ffffff12", lineWidth: 0.06 });
  pen.beginPath();
  pen.arc(0, 0, 2, 0, 2 * Math.PI);
  pen.moveTo(0, -height / 2);
  pen.lineTo(0, height / 2);
  pen.stroke();
}

/** Lit from straight above, so that it looks right when a portrait screen turns the arena. */
export function paintArena(stage: Stage, blocks: readonly Block[]): void {
  stage.paintBackdrop(ARENA.width + 2 * BORDER, ARENA.height + 2 * BORDER, GROUND, (pen) => {
    paintFloor(pen);
    const layers = [
      { inset: 0, fillStyle: "#7c87c4", shadowColor: "#000000cc", shadowBlur: SHADOW_PX },
      { inset: 0.05, fillStyle: "#3c4472", shadowBlur: 0 },
      { inset: 0.2, fillStyle: "#48518a" },
    ];
    for (const { inset, ...style } of layers) {
      Object.assign(pen, style).beginPath();
      for (const { x, y, width, height } of slabsOf(blocks)) {
        pen.roundRect(x - width / 2 + inset, y - height / 2 + inset, width - 2 * inset, height - 2 * inset, 0.08);
      }
      pen.fill();
    }
  });
}
