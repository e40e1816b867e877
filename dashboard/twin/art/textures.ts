import { CubeTexture, NoColorSpace, SRGBColorSpace, Texture } from "three";
import { samplerFields } from "../../../shared/world/look-fields.ts";
import type { LookValues } from "../../../shared/world/looks.ts";
import { applyValues, numbersIn } from "./apply-values.ts";
import type { Art } from "./art.ts";
import { asPicture } from "./pictures.ts";

const { flipY: _flipY, premultiplyAlpha: _premultiplyAlpha, ...SAMPLER_FIELDS } = samplerFields;
const MAX_CHANNEL = 3;

interface Made {
  texture?: Texture;
  /** Describes what the texture was made from. While this is unchanged, only its transform is updated. */
  key?: string;
  assets: string[];
}

function create(pictures: Texture[], values: LookValues): Texture {
  const [first = new Texture()] = pictures;
  // This avoids `clone`, which would upload the pixels again for each copy.
  const texture =
    pictures.length === 6
      ? new CubeTexture(pictures.map((face) => (face.image instanceof ImageBitmap ? face.image : face)))
      : Object.assign(new (first.constructor as typeof Texture)(), { source: first.source, mipmaps: first.mipmaps });
  const { format, type, flipY, premultiplyAlpha, unpackAlignment } = first;
  applyValues(texture, SAMPLER_FIELDS, values);
  texture.channel = Math.min(MAX_CHANNEL, Math.max(0, Math.floor(texture.channel)));
  const colorSpace = values.srgb ? SRGBColorSpace : NoColorSpace;
  return Object.assign(texture, {
    format,
    type,
    flipY,
    premultiplyAlpha,
    unpackAlignment,
    colorSpace,
    version: pictures.length > 0 ? 1 : 0,
  });
}

function place(texture: Texture, values: LookValues): void {
  const [x = 0, y = 0, across = 1, up = 1, rotation = 0, centreX = 0, centreY = 0] =
    numbersIn(values, "transform") ?? [];
  const matrix = numbersIn(values, "matrix");
  texture.matrixAutoUpdate = false;
  if (matrix?.length === 9) texture.matrix.fromArray(matrix);
  else texture.matrix.setUvTransform(x, y, across, up, rotation, centreX, centreY);
}

/** A look's texture. Undefined until its first image has loaded. While a later image loads, the earlier one stays. */
export function textureOf(art: Art, name: string | undefined): Texture | undefined {
  if (name === undefined) return undefined;
  const make = (last: Made = { assets: [] }): Made => {
    const { assets = [], values = {} } = art.look(name, "texture") ?? {};
    const { transform: _transform, matrix: _matrix, ...sampling } = values;
    const key = JSON.stringify([assets, sampling]);
    const options = { flipY: values.flipY !== false, premultiplyAlpha: values.premultiplyAlpha === true };
    const pictures = assets.flatMap(
      (asset, i) => art.asset(asset, asPicture({ ...options, peak: numbersIn(values, "peaks")?.[i] })) ?? [],
    );
    let made = last;
    if (pictures.length < assets.length) for (const asset of last.assets) art.keep(asset);
    else if (key !== last.key) {
      last.texture?.dispose();
      made = { key, assets, texture: pictures.length > 0 || values.blank ? create(pictures, values) : undefined };
    }
    if (made.texture) place(made.texture, values);
    return made;
  };
  return art.made("texture", name, make, ({ texture }) => texture?.dispose()).texture;
}
