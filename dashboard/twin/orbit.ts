import { Box3, MathUtils, MOUSE, PerspectiveCamera, TOUCH, Vector3 } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";

const ORBIT_FOV = 35;
/** So narrow that the top view has next to no perspective. */
const TOP_FOV = 4;
/** The nearest corner is what fills a view in perspective, so that needs less room around it. */
const MARGINS = { orbit: 1.14, top: 1.28 };

/** A camera that frames a box, and keeps framing it through resizes until the user moves it. */
export class Orbit {
  readonly camera = new PerspectiveCamera(ORBIT_FOV);
  readonly #controls: OrbitControls;
  readonly #box = new Box3();
  readonly #direction = new Vector3(0, 0, 1);
  #touched = false;

  constructor(element: HTMLElement, onChange: () => void) {
    this.#controls = new OrbitControls(this.camera, element);
    this.#controls.addEventListener("start", () => {
      this.#touched = true;
    });
    this.#controls.addEventListener("change", () => {
      const distance = this.#controls.getDistance();
      this.camera.near = distance / 50;
      this.camera.far = distance * 50 + this.#box.getSize(new Vector3()).length();
      this.camera.updateProjectionMatrix();
      onChange();
    });
  }

  /** Looks at the box from a direction. In a `top` view a drag pans. */
  frame(box: Box3, direction: Vector3, top = false): void {
    this.#box.copy(box);
    this.#direction.copy(direction).normalize();
    this.camera.fov = top ? TOP_FOV : ORBIT_FOV;
    this.#controls.enableRotate = !top;
    this.#controls.mouseButtons.LEFT = top ? MOUSE.PAN : MOUSE.ROTATE;
    this.#controls.touches.ONE = top ? TOUCH.PAN : TOUCH.ROTATE;
    this.#touched = false;
    this.#fit();
  }

  resize(width: number, height: number): void {
    this.camera.aspect = width / height;
    this.camera.updateProjectionMatrix();
    if (!this.#touched && !this.#box.isEmpty()) this.#fit();
  }

  /** Moves the camera along, so that it looks at a point. */
  follow(point: Vector3): void {
    if (point.equals(this.#controls.target)) return;
    this.camera.position.add(point).sub(this.#controls.target);
    this.#controls.target.copy(point);
    this.#controls.update();
  }

  dispose(): void {
    this.#controls.dispose();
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
