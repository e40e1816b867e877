import type { z } from "zod";

export interface Stored<T> {
  /** Nothing, if what is there does not fit the schema. */
  read(): T | undefined;
  write(value: T): void;
}

/** A value that outlasts a reload. Where the browser forbids storage, the game goes on without. */
export function stored<T>(key: string, schema: z.ZodType<T>): Stored<T> {
  const fullKey = `playtwin-play/${key}`;
  return {
    read() {
      try {
        return schema.parse(JSON.parse(localStorage.getItem(fullKey) ?? ""));
      } catch {
        return undefined;
      }
    },
    write(value) {
      try {
        localStorage.setItem(fullKey, JSON.stringify(value));
      } catch (error) {
        console.warn(`${key} will not survive a reload.`, error);
      }
    },
  };
}
