import { AmbientLight, DirectionalLight, type Light } from "three";

/** Lights under which a face that points up or to the front shows about its own colour. */
export function createLights(): Light[] {
  const sun = new DirectionalLight(0xffffff, 1.9);
  sun.position.set(-0.35, 0.75, 0.6);
  return [new AmbientLight(0xffffff, 1.65), sun];
}
