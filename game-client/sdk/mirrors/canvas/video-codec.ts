import { VP9_CODEC } from "../../../../shared/screen/vp9-header.ts";
import type { Codec, Wish } from "./codec.ts";
import type { EncodedPicture } from "./screen-messages.ts";

/** On a scale to 255, where lower is finer. A keyframe is finer, since later frames copy what stands still from it. */
const QUANTIZERS = { sharp: 48, key: 110, usual: 140, coarsest: 200 };
const FRAME_US = 100_000;

const configOf = (width: number, height: number): VideoEncoderConfig => ({
  ...{ codec: VP9_CODEC, width, height, bitrateMode: "quantizer", latencyMode: "realtime" },
  // Hardware encoders differ in what they make of a quantizer, and some hold frames back.
  hardwareAcceleration: "prefer-software",
});

/** VP9 by WebCodecs, at a constant quality. */
export class VideoCodec implements Codec {
  #encoder?: VideoEncoder;
  #size = "";
  #frames = 0;
  #maxQuantizer = 255;
  #waiting?: { resolve(chunk: EncodedVideoChunk): void; reject(error: Error): void };

  /** Resolves to undefined outside a secure context, or in a browser that cannot set a frame's quality. */
  static async open(): Promise<VideoCodec | undefined> {
    try {
      if (!(await VideoEncoder.isConfigSupported(configOf(64, 64))).supported) return undefined;
      const codec = new VideoCodec();
      const noise = new ImageData(crypto.getRandomValues(new Uint8ClampedArray(64 * 64 * 4)), 64);
      const sizes: number[] = [];
      for (const quantizer of [20, 63, 255]) sizes.push((await codec.#frame(noise, true, quantizer)).byteLength);
      const [fine = 0, middle = 0, coarse = 0] = sizes;
      // The range was 0 to 63 until w3c/webcodecs#915, and no call tells which one a browser has.
      if (coarse > 0.9 * middle) codec.#maxQuantizer = 63;
      return coarse < 0.9 * fine ? codec : undefined;
    } catch {
      return undefined;
    }
  }

  async encode(pixels: ImageData, { isKey, coarseness }: Wish): Promise<EncodedPicture> {
    const { sharp, key, usual, coarsest } = QUANTIZERS;
    const quantizer = coarseness === "sharp" ? sharp : (isKey ? key : usual) + coarseness * (coarsest - usual);
    const chunk = await this.#frame(pixels, isKey, Math.round((quantizer * this.#maxQuantizer) / 255));
    const bytes = new Uint8Array(chunk.byteLength);
    chunk.copyTo(bytes);
    return { form: "vp9", isKey: chunk.type === "key", bytes };
  }

  #frame({ data, width, height }: ImageData, keyFrame: boolean, quantizer: number): Promise<EncodedVideoChunk> {
    return new Promise((resolve, reject) => {
      const encoder = this.#encoderFor(width, height);
      this.#waiting = { resolve, reject };
      const timestamp = this.#frames++ * FRAME_US;
      const frame = new VideoFrame(data, { format: "RGBX", codedWidth: width, codedHeight: height, timestamp });
      encoder.encode(frame, { keyFrame, vp9: { quantizer } } as VideoEncoderEncodeOptions);
      frame.close();
    });
  }

  /** A browser closes an encoder that has long been idle. A new one begins with a keyframe. */
  #encoderFor(width: number, height: number): VideoEncoder {
    const size = `${width}x${height}`;
    if (this.#encoder?.state === "configured") {
      if (size === this.#size) return this.#encoder;
      this.#encoder.close();
    }
    this.#size = size;
    this.#encoder = new VideoEncoder({
      output: (chunk) => this.#waiting?.resolve(chunk),
      error: (error) => this.#waiting?.reject(error),
    });
    this.#encoder.configure(configOf(width, height));
    return this.#encoder;
  }
}
