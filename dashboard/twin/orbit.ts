import { Box3, type Camera, MathUtils, MOUSE, PerspectiveCamera, TOUCH, Vector3 } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { Flight } from "./flight.ts";

const ORBIT_FOV = 35;
/** So narrow that the top view has next to no perspective. */
const TOP_FOV = 4;
/** A key that is held for a second zooms by e to the power of this. */
const ZOOM_RATE = 1.5;
/** A perspective view needs the smaller margin, since only its nearest corner reaches the edge. */
const MARGINS = { orbit: 1.14, top: 1.28 };

/** A camera that frames a box, and keeps framing it through resizes until the user moves it. */
export class Orbit {
  readonly camera = new PerspectiveCamera(ORBIT_FOV);
  readonly #controls: OrbitControls;
  readonly #box = new Box3();
  readonly #direction = new Vector3(0, 0, 1);
  readonly #flight: Flight;
  /** The far plane is kept at least this far away. */
  #reach = 0;
  /** The user has moved it since it was last framed. */
  isTouched = false;

  constructor(element: HTMLElement, onChange: () => void) {
    this.#controls = new OrbitControls(this.camera, element);
    this.#flight = new Flight(element, onChange);
    let isHeld = false;
    for (const type of ["start", "end"] as const) {
      this.#controls.addEventListener(type, () => {
        isHeld = type === "start";
      });
    }
    this.#controls.addEventListener("change", () => {
      const distance = this.#controls.getDistance();
      this.camera.near = distance / 50;
      this.camera.far = distance * 50 + this.#reach;
      // A click without a drag does not count as moving the camera.
      this.isTouched ||= isHeld;
      this.camera.updateProjectionMatrix();
      onChange();
    });
  }

  /** Looks at the box from a direction. In a `top` view a drag pans. */
  frame(box: Box3, direction: Vector3, top = false): void {
    this.#box.copy(box);
    this.#direction.copy(direction).normalize();
    this.camera.fov = top ? TOP_FOV : ORBIT_FOV;
    this.#reach = box.getSize(new Vector3()).length();
    this.#setPans(top);
    this.isTouched = false;
    this.#fit();
  }

  /**
   * Fills the view with a 2D game's screen, which is this box, so that the free camera starts from the player's view.
   */
  fillWith(box: Box3): void {
    this.frame(box, new Vector3(0, 0, 1), true);
    this.#zoomBy(1 / MARGINS.top);
    this.isTouched = true;
  }

  /** Looks from `eye` at `target`, with the field of view and far plane of the game's camera `like`. */
  stand(eye: Vector3, target: Vector3, like: Camera, isTouched: boolean): void {
    const slope = 1 / like.projectionMatrix.elements[5];
    const isDeep = like instanceof PerspectiveCamera;
    this.#box.makeEmpty();
    this.#reach = Object(like).far ?? 0;
    this.camera.fov = MathUtils.radToDeg(2 * Math.atan(Math.abs(isDeep ? slope : slope / eye.distanceTo(target))));
    this.camera.position.copy(eye);
    this.#controls.target.copy(target);
    this.#setPans(false);
    this.isTouched = isTouched;
    this.camera.updateProjectionMatrix();
    this.#controls.update();
  }

  get target(): Vector3 {
    return this.#controls.target;
  }

  /** The camera's place and then its target, as six numbers. */
  get pose(): number[] {
    return [...this.camera.position, ...this.target];
  }

  set pose(pose: number[]) {
    this.isTouched = true;
    this.camera.position.fromArray(pose);
    this.target.fromArray(pose, 3);
    this.#controls.update();
  }

  set isEnabled(enabled: boolean) {
    this.#controls.enabled = enabled;
  }

  /** Moves the camera by the keys that are held, and returns whether any are. A top view zooms instead of rising. */
  fly(nowMs: number): boolean {
    const move = this.#flight.moveAt(nowMs);
    if (!move) return false;
    if (!this.#controls.enableRotate) {
      this.#zoomBy(Math.exp(move.y * ZOOM_RATE));
      move.set(move.x, -move.z, 0).multiplyScalar(MathUtils.degToRad(TOP_FOV));
    }
    this.follow(
      move.applyQuaternion(this.camera.quaternion).multiplyScalar(this.#controls.getDistance()).add(this.target),
    );
    return true;
  }

  resize(width: number, height: number): void {
    this.camera.aspect = width / height;
    this.camera.updateProjectionMatrix();
    if (!this.isTouched && !this.#box.isEmpty()) this.#fit();
  }

  /** Moves the camera along, so that it looks at a point. */
  follow(point: Vector3): void {
    if (point.equals(this.#controls.target)) return;
    this.isTouched = true;
    this.camera.position.add(point).sub(this.#controls.target);
    this.#controls.target.copy(point);
    this.#controls.update();
  }

  dispose(): void {
    this.#controls.dispose();
    this.#flight.dispose();
  }

  #zoomBy(factor: number): void {
    this.isTouched = true;
    this.camera.position.sub(this.target).multiplyScalar(factor).add(this.target);
    this.#controls.update();
  }

  #setPans(pans: boolean): void {
    this.#controls.zoomToCursor = pans;
    this.#controls.enableRotate = !pans;
    this.#controls.mouseButtons.LEFT = pans ? MOUSE.PAN : MOUSE.ROTATE;
    this.#controls.touches.ONE = pans ? TOUCH.PAN : TOUCH.ROTATE;
  }

  #fit(): void {
    const { camera } = this;
    const centre = this.#box.getCenter(this.#controls.target);
    camera.position.copy(centre).add(this.#direction);
    camera.lookAt(centre);
    const toView = camera.quaternion.clone().invert();
    const slope = Math.tan(MathUtils.degToRad(camera.fov / 2)) / (camera.fov === TOP_FOV ? MARGINS.top : MARGINS.orbit);
    const { min, max } = this.#box;
    let distance = 0.01;
    for (let corner = 0; corner < 8; corner++) {
      const point = new Vector3(corner & 1 ? max.x : min.x, corner & 2 ? max.y : min.y, corner & 4 ? max.z : min.z);
      const { x, y, z } = point.sub(centre).applyQuaternion(toView);
      distance = Math.max(distance, z + Math.max(Math.abs(x) / camera.aspect, Math.abs(y)) / slope);
    }
    camera.position.copy(centre).addScaledVector(this.#direction, distance);
    camera.updateProjectionMatrix();
    this.#controls.update();
  }
}
