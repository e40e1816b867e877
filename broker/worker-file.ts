import { distPath } from "./package-files.ts";

/** The built file of `NAME.worker.ts`. */
export const workerFile = (name: string): string => distPath(`node/${name}.worker.js`);
