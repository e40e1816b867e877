import type { Camera, Scene } from "three";
import { botOptions, type DeviceOptions } from "../engine/connection.ts";
import { loadPhysics } from "./climb.ts";
import { Ascend } from "./game.ts";

/** The game itself with autoplay on. It has no renderer, so it tells the scene of each frame as a renderer would. */
export async function startBot(deviceOptions: DeviceOptions): Promise<Ascend> {
  await loadPhysics();
  const game = new Ascend({ ...botOptions, ...deviceOptions });
  const { scene, camera } = game.view;
  game.autoplay(true);
  game.loop.add({
    render() {
      scene.updateMatrixWorld();
      camera.updateMatrixWorld();
      // Three.js's types give a scene's hook the arguments of a mesh's.
      (scene.onAfterRender as (renderer: unknown, scene: Scene, camera: Camera) => void)(undefined, scene, camera);
    },
  });
  return game;
}
