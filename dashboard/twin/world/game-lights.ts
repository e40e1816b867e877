import {
  AmbientLight,
  DirectionalLight,
  Group,
  HemisphereLight,
  type Light,
  LightProbe,
  type LightShadow,
  PointLight,
  RectAreaLight,
  SpotLight,
  Vector2,
} from "three";
import { SunLight } from "three/addons/lights/SunLight.js";
import { lightFields, shadowCameraFields, shadowFields } from "../../../shared/world/look-fields.ts";
import type { LookOf } from "../../../shared/world/looks.ts";
import { applyValues, numberIn, numbersIn } from "../art/apply-values.ts";
import type { Art } from "../art/art.ts";
import { textureOf } from "../art/textures.ts";

/** More lights would not fit a shader, and more or larger shadows not the GPU's memory. */
const MAX = { lights: 128, shadows: 8, mapSize: new Vector2(8192, 8192) };

const CLASSES: Record<LookOf<"light">["model"], new () => Light> = {
  ambient: AmbientLight,
  hemisphere: HemisphereLight,
  sun: SunLight,
  directional: DirectionalLight,
  point: PointLight,
  spot: SpotLight,
  area: RectAreaLight,
  probe: LightProbe,
};

function applyShadow(shadow: LightShadow, values: NonNullable<LookOf<"light">["shadow"]>): void {
  const size = shadow.mapSize.clone();
  applyValues(shadow, shadowFields, values);
  applyValues(shadow.camera, shadowCameraFields, values);
  Object(shadow.camera).updateProjectionMatrix?.();
  if (shadow.mapSize.clamp(new Vector2(1, 1), MAX.mapSize).equals(size)) return;
  shadow.dispose();
  Object.assign(shadow, { map: null, mapPass: null });
}

function apply(light: Light, { values, shadow }: LookOf<"light">): void {
  applyValues(light, lightFields, values);
  light.layers.mask = numberIn(values, "layers", 1);
  if (values.evenFalloff && "decay" in light) light.decay = -Math.max(Number(light.decay), 1e-6);
  if (light instanceof LightProbe) light.sh.fromArray([...(numbersIn(values, "sh") ?? []), ...new Array(27).fill(0)]);
  if (shadow && "shadow" in light) applyShadow(light.shadow as LightShadow, shadow);
}

/** A mirror's lights. The caller adds them again for each frame. */
export class GameLights {
  readonly group = new Group();
  readonly #art: Art;
  readonly #onLoaded: () => void;
  readonly #lights = new Map<string, { light: Light; look: LookOf<"light">; isShown: boolean }>();
  #shown = 0;
  #shadows = 0;
  #areaTables?: "loading" | "loaded";

  constructor(art: Art, onLoaded: () => void) {
    this.#art = art;
    this.#onLoaded = onLoaded;
  }

  add(look: LookOf<"light">, matrices: ArrayLike<number>, owner: number): void {
    if (this.#shown === MAX.lights || (look.model === "area" && !this.#hasAreaTables())) return;
    const known = this.#lights.get(look.name);
    const light =
      known?.look.model === look.model
        ? known.light
        : Object.assign(new CLASSES[look.model](), { matrixAutoUpdate: false });
    if (known && known.light !== light) known.light.removeFromParent().dispose();
    if (known?.look !== look) apply(light, look);
    if (!light.parent) this.group.add(light);
    this.#lights.set(look.name, { light, look, isShown: true });
    this.#shown++;
    light.matrix.fromArray(matrices, owner * 16);
    light.castShadow = look.shadow !== undefined && "shadow" in light && this.#shadows++ < MAX.shadows;
    if (light instanceof SpotLight) light.map = textureOf(this.#art, look.maps?.map) ?? null;
    if (!(light instanceof DirectionalLight || light instanceof SpotLight)) return;
    const [x = 0, y = -1, z = 0] = look.aim ?? [];
    light.target.position.setFromMatrixPosition(light.matrix).add({ x, y, z });
    // The target is not in the scene, so the world's flipped axes are applied to it here.
    light.target.position.applyMatrix4((this.group.parent ?? this.group).matrix);
    light.target.updateMatrixWorld();
  }

  commit(): void {
    for (const [name, held] of this.#lights) {
      held.light.visible = held.isShown;
      if (!held.isShown && !this.#art.looks.has(name) && this.#lights.delete(name))
        held.light.removeFromParent().dispose();
      held.isShown = false;
    }
    [this.#shown, this.#shadows] = [0, 0];
  }

  dispose(): void {
    for (const { light } of this.#lights.values()) light.dispose();
  }

  /** The lookup tables for area lights are loaded on demand, because they are 250 kB and few games need them. */
  #hasAreaTables(): boolean {
    if (!this.#areaTables) {
      this.#areaTables = "loading";
      void import("three/addons/lights/RectAreaLightUniformsLib.js").then(({ RectAreaLightUniformsLib }) => {
        RectAreaLightUniformsLib.init();
        this.#areaTables = "loaded";
        this.#onLoaded();
      });
    }
    return this.#areaTables === "loaded";
  }
}
