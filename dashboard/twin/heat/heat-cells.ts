import {
  Box3,
  BoxGeometry,
  Color,
  GreaterDepth,
  Group,
  InstancedBufferAttribute,
  InstancedBufferGeometry,
  LinearSRGBColorSpace,
  Mesh,
  type Ray,
  ShaderMaterial,
  type ShaderMaterialParameters,
  Vector3,
} from "three";
import type { HeatCell } from "../../../shared/heat/cells.ts";
import type { Grid } from "../../../shared/heat/grid.ts";
import { type Band, bandOf } from "../../../shared/heat/scale.ts";

/** The share of its cell that a tile fills. A hotter one is larger, so colour is not the only sign. */
const FILL = { coldest: 0.7, hottest: 1 };
/** A tile's least thickness, as a share of its side. A flat one would vanish from the side, or sink into its floor. */
const LEAST_THICKNESS = 0.2;
const OPACITY = { seen: 0.9, hidden: 0.5 };

// Colours go to the screen as they are, whatever the game's tone mapping and colour space, so they match the legend.
const shaders = {
  vertexShader: `
    attribute vec3 middle, size, tint;
    varying vec3 color, corner, facing;
    void main() {
      color = tint * (1.0 - 0.3 * abs(normal.x) - SIDE_SHADE * abs(normal.z));
      corner = position;
      facing = abs(normal);
      gl_Position = projectionMatrix * modelViewMatrix * vec4(middle + position * size, 1.0);
    }`,
  fragmentShader: `
    uniform float opacity;
    varying vec3 color, corner, facing;
    void main() {
      vec3 perPixel = fwidth(corner) + 1e-6;
      vec3 toEdge = (0.5 - abs(corner)) / perPixel + facing * 1e3;
      // A tile of a few pixels has no room for an outline.
      vec3 isSmall = step(0.15, perPixel);
      toEdge += isSmall * 1e3;
      float inside = smoothstep(0.4, 1.4, min(toEdge.x, min(toEdge.y, toEdge.z)));
      gl_FragColor = vec4(color * mix(0.45, 1.0, inside), opacity);
    }`,
};

function meshOf(opacity: number, isFlat: boolean, more: ShaderMaterialParameters): Mesh {
  const uniforms = { opacity: { value: opacity } };
  const defines = { SIDE_SHADE: isFlat ? "0.0" : "0.18" };
  const material = new ShaderMaterial({ ...shaders, uniforms, defines, transparent: true, ...more });
  return Object.assign(new Mesh(undefined, material), { frustumCulled: false });
}

/** A cell's box in the game's space. */
export function boxOf({ middle, height }: HeatCell, { size, layers }: Grid): Box3 {
  const sides = layers ? new Vector3(size, height + size * LEAST_THICKNESS, size) : new Vector3(size, size, 0);
  return new Box3().setFromCenterAndSize(new Vector3().copy(middle), sides);
}

/** The cells of a heat map as tiles. In 3D, those behind a wall or under a floor show through it faintly. */
export class HeatCells {
  readonly #flat = meshOf(OPACITY.seen, true, { depthTest: false });
  readonly #hidden = meshOf(OPACITY.hidden, false, { depthFunc: GreaterDepth, depthWrite: false });
  readonly #seen = Object.assign(meshOf(OPACITY.seen, false, {}), { renderOrder: 1 });
  readonly #meshes = [this.#flat, this.#hidden, this.#seen];
  readonly group = new Group().add(...this.#meshes);
  #boxes: { cell: HeatCell; box: Box3 }[] = [];

  /** `flip` turns the game's space into the camera's. Positions on the GPU are relative to `origin`. */
  set(cells: HeatCell[], grid: Grid, bands: Band[], flip: Vector3, origin: Vector3): void {
    // The hottest are drawn last, over the others.
    this.#boxes = cells.map((cell) => ({ cell, box: boxOf(cell, grid) })).reverse();
    const attribute = (): InstancedBufferAttribute =>
      new InstancedBufferAttribute(new Float32Array(cells.length * 3), 3);
    const own = { middle: attribute(), size: attribute(), tint: attribute() };
    const [vector, color] = [new Vector3(), new Color()];
    for (const [i, { cell, box }] of this.#boxes.entries()) {
      const { color: css = "black", warmth = 0 } = bandOf(bands, cell.value) ?? {};
      const fill = FILL.coldest + (FILL.hottest - FILL.coldest) * warmth;
      box
        .getCenter(vector)
        .sub(origin)
        .multiply(flip)
        .toArray(own.middle.array, i * 3);
      box
        .getSize(vector)
        .multiply({ x: fill, y: grid.layers ? 1 : fill, z: fill })
        .toArray(own.size.array, i * 3);
      color.setStyle(css, LinearSRGBColorSpace).toArray(own.tint.array, i * 3);
    }
    const { index, attributes } = new BoxGeometry();
    const geometry = Object.assign(new InstancedBufferGeometry(), { index, instanceCount: cells.length });
    Object.assign(geometry.attributes, attributes, own);
    this.#flat.geometry.dispose();
    for (const mesh of this.#meshes) Object.assign(mesh, { geometry, visible: (mesh === this.#flat) === !grid.layers });
    this.group.position.copy(origin).multiply(flip);
  }

  /** The first cell that a ray in the game's space meets. */
  hitBy(ray: Ray): HeatCell | undefined {
    const point = new Vector3();
    let first: { cell?: HeatCell; distance: number } = { distance: Infinity };
    for (const { cell, box } of this.#boxes) {
      const distance = ray.intersectBox(box, point)?.distanceTo(ray.origin) ?? Infinity;
      if (distance < first.distance) first = { cell, distance };
    }
    return first.cell;
  }

  dispose(): void {
    this.#flat.geometry.dispose();
  }
}
