/** Loaded at first use, because it compiles its WebAssembly as it loads. */
export async function loadZstd(): Promise<typeof import("@foxglove/wasm-zstd")> {
  const { default: zstd } = await import("@foxglove/wasm-zstd");
  await zstd.isLoaded;
  return zstd;
}
