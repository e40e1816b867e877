import { createRequire } from "node:module";

/** The built file of `NAME.worker.ts`, wherever the calling code runs from. */
export const workerFile = (name: string): string => createRequire(import.meta.url).resolve(`#workers/${name}`);
