import { Box3, BoxGeometry, Group, Mesh, MeshLambertMaterial, Scene, Vector3 } from "three";
import { RoundedBoxGeometry } from "three/addons/geometries/RoundedBoxGeometry.js";
import type { SessionStore } from "../../data/session-store.ts";
import type { Colors } from "../../ui/colors.ts";
import { cssColor } from "../css-color.ts";
import { Instances } from "../instances.ts";
import { LabelAtlas } from "../label-atlas.ts";
import { createLights } from "../lights.ts";
import { Orbit } from "../orbit.ts";
import { restingPose } from "../pose.ts";
import { Quads } from "../quads.ts";
import type { Mirror, Stage } from "../stage.ts";
import { BoardMotion } from "./board-motion.ts";
import { cellColors } from "./cell-colors.ts";

const TILE_SIZE = 0.88;
const TILE_HEIGHT = 0.26;
const RIM = 0.16;
/** Above this many cells, rounded corners cannot be seen and are not drawn. */
const MAX_ROUNDED_CELLS = 400;
const ATLAS_PX = 2048;
const MAX_SLOT_PX = 160;
const VIEW_DIRECTION = new Vector3(0, 1, 0.5);

/** A board of one size at the session's cursor, lying in the XZ plane with a cell to a metre. */
export class BoardMirror implements Mirror {
  readonly scene = new Scene();
  readonly #orbit: Orbit;
  readonly #motion = new BoardMotion();
  readonly #tiles: Instances;
  readonly #plate: Mesh<BoxGeometry, MeshLambertMaterial>;
  readonly #atlas: LabelAtlas;
  /** The empty cells and the tiles' text. */
  readonly #faces: Quads;
  readonly #size: { cols: number; rows: number };
  readonly #colors: Colors;
  readonly #unsubscribe: () => void;

  constructor(stage: Stage, store: SessionStore, size: { cols: number; rows: number }, colors: Colors) {
    const { cols, rows } = size;
    this.#size = size;
    this.#colors = colors;
    this.#orbit = new Orbit(stage.canvas, stage.invalidate);
    const tile =
      cols * rows > MAX_ROUNDED_CELLS
        ? new BoxGeometry(TILE_SIZE, TILE_HEIGHT, TILE_SIZE)
        : new RoundedBoxGeometry(TILE_SIZE, TILE_HEIGHT, TILE_SIZE, 3, 0.08);
    this.#tiles = new Instances(tile.translate(0, TILE_HEIGHT / 2, 0), new MeshLambertMaterial());
    const plate = new RoundedBoxGeometry(cols + RIM * 2, 0.24, rows + RIM * 2, 3, 0.12).translate(0, -0.13, 0);
    this.#plate = new Mesh(plate, new MeshLambertMaterial({ color: colors.grid }));
    const side = Math.min(64, Math.ceil(Math.sqrt(cols * rows * 2)));
    this.#atlas = new LabelAtlas(side, Math.min(MAX_SLOT_PX, Math.floor(ATLAS_PX / side)));
    this.#faces = new Quads(this.#atlas);
    this.#faces.mesh.rotation.x = Math.PI / 2;
    const cells = new Group().add(this.#tiles.group, this.#faces.mesh);
    cells.position.set((1 - cols) / 2, 0, (1 - rows) / 2);
    this.scene.add(...createLights(), this.#plate, cells);
    this.fit();

    const read = (): void => {
      const { timeline, cursorT, ready } = store.getState();
      if (ready && this.#motion.show(timeline, cursorT, performance.now())) stage.invalidate();
    };
    read();
    this.#unsubscribe = store.subscribe(read);
  }

  get camera(): Mirror["camera"] {
    return this.#orbit.camera;
  }

  fit(): void {
    const half = new Vector3(this.#size.cols / 2 + RIM, TILE_HEIGHT, this.#size.rows / 2 + RIM);
    this.#orbit.frame(new Box3(half.clone().negate(), half), VIEW_DIRECTION);
  }

  resize(width: number, height: number): void {
    this.#orbit.resize(width, height);
  }

  update(nowMs: number): boolean {
    const tiles = this.#motion.tilesAt(nowMs);
    this.#atlas.prepare(new Set(tiles.map((tile) => tile.cell)));
    const color = cssColor(this.#colors.surface);
    const face = (x: number, y: number, height: number, scale: number, alpha: number, label: number): void => {
      const half = (TILE_SIZE / 2) * scale;
      const radius = 0.08 * scale;
      this.#faces.add({ x, y, z: -height, halfWidth: half, halfHeight: half, angle: 0, radius, color, alpha, label });
    };
    this.#faces.clear();
    const { cols, rows } = this.#size;
    for (let index = 0; index < cols * rows; index++) face(index % cols, Math.floor(index / cols), 0, 1, 0.7, -1);

    this.#tiles.count = 0;
    const pose = restingPose();
    for (const { cell, col, row, scale } of tiles) {
      this.#tiles.add(Object.assign(pose, { x: col, z: row }), scale, scale, scale, cssColor(cellColors(cell).fill));
      face(col, row, TILE_HEIGHT * scale + 0.01, scale, 0, this.#atlas.slotOf(cell));
    }
    this.#tiles.commit();
    this.#faces.commit();
    return this.#motion.isMoving;
  }

  dispose(): void {
    this.#unsubscribe();
    for (const part of [this.#orbit, this.#tiles, this.#faces, this.#plate.geometry]) part.dispose();
  }
}
