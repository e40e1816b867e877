import { readGltf } from "./gltf.ts";
import { type ImageType, imageTypeOf, inspectImage, spells } from "./inspect-image.ts";
import { assetLimits } from "./limits.ts";
import { inspectModelData } from "./model-data.ts";
import { inspectModelNodes } from "./model-nodes.ts";
import { refuse, refuseOver } from "./refusal.ts";

export type AssetType = "glb" | ImageType;

export interface AssetInfo {
  type: AssetType;
  /** About what its pixels, vertices and animations take once they are unpacked. */
  decodedBytes: number;
}

/** The extensions of glTF that need a decoder which the dashboard does not have. */
const UNREAD_COMPRESSION = new Map([
  ["KHR_draco_mesh_compression", "Draco compression; export it with meshopt or with none"],
  ["KHR_texture_basisu", "KTX2 textures; export them as PNG, JPEG or WebP"],
  ["EXT_texture_avif", "AVIF textures; export them as PNG, JPEG or WebP"],
]);

/** A .glb is a header of 12 bytes, a chunk of JSON, and perhaps one of binary data. Chunks of other types are skipped. */
export function readGlb(bytes: Uint8Array): { json: Uint8Array; binary: Uint8Array } {
  if (bytes.length < 20) refuse(`it is cut off after ${bytes.length} bytes`);
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const [version, length] = [view.getUint32(4, true), view.getUint32(8, true)];
  if (version !== 2) refuse(`it is glTF ${version}; export it as glTF 2`);
  if (length > bytes.length) refuse(`it is cut off after ${bytes.length} of its ${length} bytes`);
  const chunks = new Map<number, Uint8Array>();
  for (let at = 12; at < length; ) {
    const end = at + 8 > length ? Infinity : at + 8 + view.getUint32(at, true);
    if (end > length) refuse(`it is damaged: the chunk at byte ${at} runs past the end`);
    const type = view.getUint32(at + 4, true);
    // A loader would take the later of two, which must not be one that went unchecked.
    if (chunks.has(type) || chunks.size > 16) refuse(`it is damaged: the chunk at byte ${at} is one too many`);
    chunks.set(type, bytes.subarray(at + 8, end));
    at = end;
  }
  const json = chunks.get(0x4e4f534a) ?? refuse("it is damaged: it has no JSON chunk");
  return { json, binary: chunks.get(0x004e4942) ?? new Uint8Array() };
}

function inspectModel(bytes: Uint8Array): number {
  const { json, binary } = readGlb(bytes);
  const gltf = readGltf(json);
  for (const extension of gltf.extensionsUsed) {
    if (UNREAD_COMPRESSION.has(extension)) refuse(`it uses ${UNREAD_COMPRESSION.get(extension)}`);
  }
  return inspectModelData(gltf, binary) + inspectModelNodes(gltf);
}

/** By the first bytes alone. */
const assetTypeOf = (bytes: Uint8Array): AssetType | undefined =>
  spells(bytes, 0, "glTF") ? "glb" : imageTypeOf(bytes);

/** Checks an untrusted file before any use, without unpacking it. Throws `RefusedAssetError`, which names the cause. */
export function inspectAsset(bytes: Uint8Array): AssetInfo {
  refuseOver(assetLimits.maxBytes, bytes.length, "bytes");
  const type = assetTypeOf(bytes) ?? refuse("it is not a .glb, PNG, JPEG or WebP file");
  const decodedBytes = type === "glb" ? inspectModel(bytes) : inspectImage(type, bytes);
  refuseOver(assetLimits.maxDecodedBytes, decodedBytes, "bytes once unpacked");
  return { type, decodedBytes };
}
