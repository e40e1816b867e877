import type { CompressedTexture, Texture } from "three";
import { samplerFields } from "../../../../shared/world/look-fields.ts";
import type { LookValues } from "../../../../shared/world/looks.ts";
import type { ArtSource } from "../art/art-queue.ts";
import { copyArray, type NumberArray, type RawArrays, type RawArt, type Sliced } from "../art/raw-art.ts";
import type { LiveLook } from "../live-looks.ts";
import { has, isSrgb, type MirrorContext } from "./context.ts";
import { isAtlasOfCube, readTexture } from "./gpu-textures.ts";
import { shortAll, valuesOf } from "./values.ts";

const NEAREST = 1003;
const CUBE_MAPPING = 301;
/** A render target has no version that shows a change, so it is read this often. */
const REDRAWN_MS = 2000;

interface Picture {
  width: number;
  height: number;
  data?: NumberArray | null;
  /** Only an image element has these. */
  currentSrc?: string;
  complete?: boolean;
  /** A cube's face may be a texture itself. */
  image?: Picture;
}

const picturesOf = ({ image }: Texture): Picture[] => ([image].flat() as Picture[]).map((one) => one?.image ?? one);

const isA = (value: unknown, type: string): boolean => Object.prototype.toString.call(value) === `[object ${type}]`;

/** A video is never sent, since it may show a webcam or a film. */
export const isVideo = (texture: Texture): boolean =>
  has(texture, "isVideoTexture") || isA(texture.image, "HTMLVideoElement") || isA(texture.image, "VideoFrame");

/** Whether the texture belongs to a render target, which has a size but no pixels outside the GPU. */
function isDrawn(texture: Texture): boolean {
  const [picture] = picturesOf(texture);
  return isA(picture, "Object") && picture?.data === undefined && !has(texture, "isCompressedTexture");
}

/** Copies a data texture's numbers unchanged, with their format. Each mipmap of a compressed texture is one array. */
function* copyData(texture: Texture, picture: Picture): Sliced<RawArrays> {
  const isCompressed = has(texture, "isCompressedTexture");
  const levels = isCompressed ? ((texture as CompressedTexture).mipmaps as Picture[]) : [picture];
  const arrays: RawArrays["arrays"] = {};
  for (const [level, { data }] of levels.entries()) {
    if (data) arrays[`level${level}`] = { array: yield* copyArray(data), itemSize: 1, count: data.length };
  }
  const { format, type } = texture;
  return {
    type: "arrays",
    arrays,
    extras: { width: picture.width, height: picture.height, format, type, isCompressed },
  };
}

function* copyPictures(texture: Texture, passing: boolean, fromFiles: boolean): Sliced<RawArt[]> {
  const exact = (texture.magFilter as number) === NEAREST;
  const copies: RawArt[] = [];
  for (const picture of picturesOf(texture)) {
    if (has(texture, "isCompressedTexture") || picture.data) copies.push(yield* copyData(texture, picture));
    // Prefer the file, since `createImageBitmap` would decode an image element on the game's thread.
    else if (fromFiles && picture.currentSrc) copies.push({ type: "file", url: picture.currentSrc, exact });
    else {
      const copying = createImageBitmap(picture as ImageBitmapSource, {
        premultiplyAlpha: "none",
        colorSpaceConversion: "none",
      });
      copies.push({ type: "bitmap", bitmap: (yield copying) as ImageBitmap, exact, passing });
    }
  }
  return copies;
}

function sourceOf(context: MirrorContext, texture: Texture): ArtSource {
  const what = `The texture "${texture.name || texture.id}"`;
  const [first] = picturesOf(texture) as [Picture];
  if (isDrawn(texture))
    return { what, periodMs: REDRAWN_MS, copy: () => readTexture(context.renderer, texture, first) };
  const otherwise = first.currentSrc ? (passing: boolean) => copyPictures(texture, passing, false) : undefined;
  return { what, copy: (passing) => copyPictures(texture, passing, true), otherwise };
}

function versionOf(texture: Texture): number {
  if (!isDrawn(texture)) return texture.source?.version ?? texture.version;
  if (isAtlasOfCube(texture) || has(texture, "isCubeTexture")) return texture.pmremVersion ?? 0;
  return performance.now();
}

/** Offset, repeat, rotation and centre, or else the matrix that the game has set itself. */
function transformOf({ matrixAutoUpdate, matrix, offset, repeat, rotation, center }: Texture): LookValues {
  if (!matrixAutoUpdate) return { matrix: shortAll(matrix.elements) };
  const transform = [offset.x, offset.y, repeat.x, repeat.y, rotation, center.x, center.y];
  return transform.join() === "0,0,1,1,0,0,0" ? {} : { transform: shortAll(transform) };
}

export function textureLook(context: MirrorContext, texture: Texture): LiveLook {
  return context.looks.of(texture, () => ({
    kind: "Texture",
    glance: () =>
      texture.version + texture.offset.x * 3.1 + texture.offset.y * 7.3 + texture.repeat.x * 0.7 + texture.rotation,
    describe() {
      // These are not sent. A framebuffer's texture is a picture of the screen, which only `mirrorCanvas` may send.
      if (isVideo(texture) || has(texture, "isFramebufferTexture") || has(texture, "isDepthTexture"))
        return { type: "texture", values: {} };
      const pictures = picturesOf(texture);
      const values = valuesOf(texture, samplerFields, transformOf(texture));
      const isLoaded =
        pictures.length > 0 && pictures.every((picture) => picture?.width > 0 && picture.complete !== false);
      const owner = texture.source ?? texture;
      // An image that the game has closed since keeps the assets that it had.
      const art = isLoaded
        ? context.art?.of(owner, versionOf(texture), texture, sourceOf(context, texture))
        : context.art?.known(owner);
      const peaks = art?.files?.flatMap(({ peak }) => peak ?? []) ?? [];
      if (peaks.length > 0) values.peaks = peaks;
      else if (isSrgb(texture, "colorSpace")) values.srgb = true;
      // WebGL does not flip these, whatever the texture's `flipY` says.
      if (isDrawn(texture) || isA(pictures[0], "ImageBitmap")) values.flipY = false;
      if (isAtlasOfCube(texture)) values.mapping = CUBE_MAPPING;
      // Three.js draws a texture without an image black.
      if (!isLoaded && !art && !isA(pictures[0], "ImageBitmap")) values.blank = true;
      return { type: "texture", assets: art?.files?.map(({ name }) => name), values };
    },
  }));
}
