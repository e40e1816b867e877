import type { PictureDecoder } from "./picture-decoder.ts";

/** Decodes a whole image and the patches over it. */
export function imageDecoder(): PictureDecoder {
  const canvas = new OffscreenCanvas(1, 1);
  const context = canvas.getContext("2d");
  return {
    async decode(chain, known, paint) {
      for (const { value } of chain.slice(known)) {
        const bitmap = await createImageBitmap(new Blob([value.bytes as Uint8Array<ArrayBuffer>]));
        if (value.isKey) Object.assign(canvas, { width: bitmap.width, height: bitmap.height });
        context?.drawImage(bitmap, 0, 0);
        bitmap.close();
      }
      paint(canvas, canvas.width, canvas.height);
    },
    close: () => Object.assign(canvas, { width: 1, height: 1 }),
  };
}
