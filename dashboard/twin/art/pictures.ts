import {
  type CompressedPixelFormat,
  CompressedTexture,
  DataTexture,
  DataUtils,
  HalfFloatType,
  type PixelFormat,
  RGBAFormat,
  Texture,
  type TextureDataType,
  TextureUtils,
} from "three";
import { assetLimits } from "../../../shared/assets/limits.ts";
import { LOG_GAIN } from "../../../shared/world/look-fields.ts";
import { Arrays } from "./arrays.ts";
import type { AssetFile, AssetForm } from "./asset-library.ts";

export interface PictureOptions {
  flipY: boolean;
  premultiplyAlpha: boolean;
  /** For an HDR image: the brightness that a byte of 255 stands for. */
  peak?: number;
}

function fromArrays(file: AssetFile, { flipY, premultiplyAlpha }: PictureOptions): Texture {
  const arrays = new Arrays(file);
  const [width, height, format, type] = ["width", "height", "format", "type"].map((name) =>
    Number(arrays.extras[name]),
  ) as [number, number, number, number];
  if (!(width > 0 && height > 0 && width * height <= assetLimits.maxPixels)) throw new RangeError("its size is wrong");
  const levels = Array.from({ length: 16 }, (_, level) => arrays.named(`level${level}`)?.array ?? []).filter(
    (data) => data.length > 0,
  ) as Uint8Array[];
  if (
    (levels[0]?.byteLength ?? 0) <
    TextureUtils.getByteLength(width, height, format as PixelFormat, type as TextureDataType)
  )
    throw new RangeError("it is cut off");
  if (arrays.extras.isCompressed) {
    const mipmaps = levels.map((data, level) => ({
      data,
      width: Math.max(1, width >> level),
      height: Math.max(1, height >> level),
    }));
    return new CompressedTexture(mipmaps, width, height, format as CompressedPixelFormat, type as TextureDataType);
  }
  return Object.assign(new DataTexture(levels[0], width, height, format as PixelFormat, type as TextureDataType), {
    flipY,
    premultiplyAlpha,
  });
}

function toLight(bitmap: ImageBitmap, peak: number): Texture {
  const { width, height } = bitmap;
  const context = new OffscreenCanvas(width, height).getContext("2d", {
    willReadFrequently: true,
  }) as OffscreenCanvasRenderingContext2D;
  context.drawImage(bitmap, 0, 0);
  bitmap.close();
  const { data } = context.getImageData(0, 0, width, height);
  const halves = (of: (share: number) => number): number[] =>
    Array.from({ length: 256 }, (_, byte) => DataUtils.toHalfFloat(Math.min(65_504, of(byte / 255))));
  const light = halves((share) => Math.expm1(share * Math.log1p(LOG_GAIN * peak)) / LOG_GAIN);
  const alpha = halves((share) => share);
  const pixels = new Uint16Array(data.length);
  for (let i = 0; i < data.length; i++) pixels[i] = (i % 4 === 3 ? alpha : light)[data[i] as number] as number;
  return new DataTexture(pixels, width, height, RGBAFormat, HalfFloatType);
}

async function decode(file: AssetFile, options: PictureOptions): Promise<Texture> {
  if (file.type === "glb") return fromArrays(file, options);
  // WebGL neither flips nor premultiplies a bitmap on upload, so both are done here.
  const bitmap = await createImageBitmap(new Blob([file.bytes]), {
    imageOrientation: options.flipY ? "flipY" : "from-image",
    premultiplyAlpha: options.premultiplyAlpha ? "premultiply" : "none",
    colorSpaceConversion: "none",
  });
  return options.peak ? toLight(bitmap, options.peak) : Object.assign(new Texture(bitmap), { flipY: false });
}

/** A texture to clone. Clones share its pixels. */
export const asPicture = (options: PictureOptions): AssetForm<Texture> => ({
  key: `picture ${options.flipY} ${options.premultiplyAlpha} ${options.peak}`,
  decode: (file) => decode(file, options),
  dispose: ({ image }) => (image instanceof ImageBitmap ? image.close() : undefined),
});
