import { fileURLToPath } from "node:url";
import { defineConfig, type Plugin } from "vite";
import { dashboardChunks } from "../scripts/dashboard-chunks.ts";
import { slimMqttForVite } from "../scripts/slim-mqtt.ts";

/**
 * Gives the address of `./name.ts?chunk`. Vite's own `?worker` makes a bundle apart, and the page would then load
 * zod and the protocol twice.
 */
const workerChunks: Plugin = {
  name: "worker-chunks",
  load(id) {
    if (!id.endsWith("?chunk")) return undefined;
    return `export default import.meta.ROLLUP_FILE_URL_${this.emitFile({ type: "chunk", id: id.replace("?chunk", "") })};`;
  },
};

const IN_WORKERS = /world-pictures|GLTFLoader|meshopt_decoder|RectAreaLightUniformsLib/;

export default defineConfig({
  root: fileURLToPath(new URL(".", import.meta.url)),
  // Scripts and styles find their files from their own address, so one build serves any --base-path.
  base: "./",
  plugins: [workerChunks, slimMqttForVite],
  build: {
    outDir: "../dist/web/dashboard",
    emptyOutDir: true,
    // One sheet for all pages. They are small, and each later sheet makes the browser recompute every style.
    cssCodeSplit: false,
    // A worker loads these chunks too, and has no document in which to add preload tags.
    modulePreload: { resolveDependencies: (file, needed) => (IN_WORKERS.test(file) ? [] : needed) },
    // The content security policy allows no data: fonts.
    assetsInlineLimit: 0,
    // Three.js is one module of about 600 kB.
    chunkSizeWarningLimit: 800,
    reportCompressedSize: false,
    rolldownOptions: {
      // Mantine marks its modules "use client", which means nothing without server components.
      checks: { moduleLevelDirective: false },
      output: { codeSplitting: { groups: dashboardChunks } },
    },
  },
});
