import { sha256 } from "@noble/hashes/sha256";
import { bytesToHex } from "@noble/hashes/utils";
import { LOG_GAIN } from "../../../../shared/world/look-fields.ts";
import type { EncodedArt, RawArt } from "./raw-art.ts";
import { writeGlb } from "./write-glb.ts";

/** A larger image is scaled down. */
const MAX_SIDE = { lasting: 4096, passing: 1024 };
/** An image up to this size is encoded without loss. It may be a palette, where one pixel colours a whole surface. */
const SMALL_PIXELS = 512 * 512;
const QUALITY = { exact: 1, lasting: 0.92, passing: 0.8 };
const FILE_TYPES = ["image/png", "image/jpeg", "image/webp"];

type Encoded = Omit<EncodedArt, "name">;

const bytesOf = async (blob: Blob): Promise<Encoded> => ({ bytes: new Uint8Array(await blob.arrayBuffer()) });

/** A browser that cannot write WebP gives PNG. */
async function encodeBitmap(given: ImageBitmap, exact: boolean, passing: boolean): Promise<Encoded> {
  const life = passing ? "passing" : "lasting";
  const shrink = MAX_SIDE[life] / Math.max(given.width, given.height);
  const [resizeWidth, resizeHeight] = [given.width, given.height].map((side) =>
    Math.ceil(side * Math.min(1, shrink)),
  ) as [number, number];
  const resizing = { resizeWidth, resizeHeight, resizeQuality: "medium", premultiplyAlpha: "none" } as const;
  const bitmap = shrink < 1 ? await createImageBitmap(given, resizing) : given;
  const isExact = exact || (!passing && resizeWidth * resizeHeight <= SMALL_PIXELS);
  const canvas = new OffscreenCanvas(resizeWidth, resizeHeight);
  // A 2D context would premultiply, and lose the colour of transparent pixels.
  canvas.getContext("bitmaprenderer")?.transferFromImageBitmap(bitmap);
  given.close();
  return bytesOf(await canvas.convertToBlob({ type: "image/webp", quality: QUALITY[isExact ? "exact" : life] }));
}

/** Uses the file unchanged if its type and size allow. That is exact, small, and has the same hash on every device. */
async function encodeFile(url: string, exact: boolean): Promise<Encoded> {
  const response = await fetch(url, { cache: "force-cache" });
  if (!response.ok) throw new Error(`its file answers with status ${response.status}`);
  const blob = await response.blob();
  const bitmap = await createImageBitmap(blob, { premultiplyAlpha: "none", colorSpaceConversion: "none" });
  const fits = FILE_TYPES.includes(blob.type) && Math.max(bitmap.width, bitmap.height) <= MAX_SIDE.lasting;
  if (!fits) return encodeBitmap(bitmap, exact, false);
  bitmap.close();
  return bytesOf(blob);
}

async function encodePixels({ pixels, width, height }: Extract<RawArt, { type: "pixels" }>): Promise<Encoded> {
  const image = new ImageData(width, height);
  let peak: number | undefined;
  if (pixels instanceof Float32Array) {
    peak =
      2 ** Math.ceil(Math.log2(pixels.reduce((most, value) => (value > most && value < 65_536 ? value : most), 1)));
    const scale = 255 / Math.log1p(LOG_GAIN * peak);
    for (let i = 0; i < pixels.length; i++) {
      const value = pixels[i] as number;
      image.data[i] = i % 4 === 3 ? value * 255 : Math.log1p(LOG_GAIN * Math.max(0, value)) * scale;
    }
  } else image.data.set(pixels);
  const bitmap = await createImageBitmap(image, { premultiplyAlpha: "none" });
  return { ...(await encodeBitmap(bitmap, true, false)), peak };
}

/** Encodes art and names it by its hash. Images can be encoded only in a browser. */
export async function encodeArt(raw: RawArt): Promise<EncodedArt> {
  let encoded: Encoded;
  if (raw.type === "arrays") encoded = { bytes: writeGlb(raw) };
  else if (raw.type === "file") encoded = await encodeFile(raw.url, raw.exact);
  else if (raw.type === "bitmap") encoded = await encodeBitmap(raw.bitmap, raw.exact, raw.passing);
  else encoded = await encodePixels(raw);
  // Not `crypto.subtle`, which a plain http:// page lacks.
  return { ...encoded, name: bytesToHex(sha256(encoded.bytes)) };
}
