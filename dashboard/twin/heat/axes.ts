import { type Box3, Vector3 } from "three";
import type { Point } from "../../../shared/heat/spread.ts";
import { formatExact } from "../../ui/chart/value-ticks.ts";
import type { Colors } from "../../ui/colors.ts";
import { cssColor } from "../css-color.ts";
import type { Annotations } from "../world/annotations.ts";
import { Lines } from "../world/lines.ts";

const TICKS = 10;
/** The labels of a flat map keep this far from its edges, in CSS pixels. */
const INSET = { left: 26, bottom: 2 };

/** Draws grid lines for a heat map that has no art, with the game's coordinates beside them. */
export class Axes {
  readonly lines = new Lines();
  readonly #annotations: Annotations;
  readonly #colors: Colors;

  constructor(annotations: Annotations, colors: Colors) {
    this.#annotations = annotations;
    this.#colors = colors;
  }

  /** `box` is in the game's space: in 3D around the heat, and for a flat map around what is in sight. */
  draw(box: Box3, isFlat: boolean, heightPx: number): void {
    const { min, max } = box;
    const least = Math.max(...box.getSize(new Vector3()).toArray()) / TICKS;
    const power = 10 ** Math.floor(Math.log10(least));
    const apart = ([1, 2, 5].find((factor) => factor * power >= least) ?? 10) * power;
    const color = cssColor(this.#colors.grid);
    const rule = (axis: keyof Point, across: keyof Point, labelAt: Point): void => {
      for (let i = 0; i <= TICKS; i++) {
        const value = (Math.ceil(min[axis] / apart) + i) * apart;
        if (!(value <= max[axis])) break;
        this.lines.add({ ...min, [axis]: value }, { ...min, [axis]: value, [across]: max[across] }, color);
        const at = this.#annotations.project({ ...labelAt, [axis]: value });
        if (at && isFlat) Object.assign(at, axis === "x" ? { y: heightPx - INSET.bottom } : { x: INSET.left });
        if (at) this.#annotations.label(at, `${axis} ${formatExact(value)}`, this.#colors.dimmed);
      }
    };
    const middle = box.getCenter(new Vector3());
    this.lines.clear(middle);
    rule("x", isFlat ? "y" : "z", isFlat ? middle : { ...min, z: max.z });
    rule("y", "x", isFlat ? middle : min);
    if (!isFlat) rule("z", "x", { ...min, x: max.x });
    this.lines.commit();
  }
}
