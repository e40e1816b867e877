import { cameraIdentity } from "../../../../shared/kinds/physics/body-frame.ts";
import { protocolLimits } from "../../../../shared/protocol/limits.ts";
import type { WorldWriter } from "../world-writer.ts";
import type { Pass } from "./passes.ts";
import { SentPose } from "./poses.ts";

/** Turning a camera by one quantum moves the whole picture by a pixel, so its pose is sent ten times as finely. */
const CAMERA_DIGITS = 1;

/** Keeps a camera's body for each view of a frame. */
export class Cameras {
  readonly #writer: WorldWriter;
  readonly #cameras: { handle: number; sent: SentPose; lens: string }[] = [];

  constructor(writer: WorldWriter) {
    this.#writer = writer;
  }

  update(views: Pass[]): void {
    const writer = this.#writer;
    for (const { handle } of this.#cameras.splice(views.length)) writer.leave(handle);
    for (const [i, { matrix, lens }] of views.slice(0, protocolLimits.maxCameras).entries()) {
      const camera = this.#cameras[i] ?? { handle: writer.join(cameraIdentity(i)), sent: new SentPose(), lens: "" };
      this.#cameras[i] = camera;
      if (camera.sent.take(matrix)) writer.move(camera.handle, camera.sent.pose.fill(1, 7), true, CAMERA_DIGITS);
      const json = JSON.stringify(lens);
      if (json !== camera.lens) writer.detail(camera.handle, { lens });
      camera.lens = json;
    }
  }
}
