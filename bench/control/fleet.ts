import { connect } from "playtwin/sdk";
import { z } from "zod";

export const GAME = "bench";

const config = z.object({
  level: z.int().min(0).default(0),
  gravity: z.number().min(0).max(30).default(9.8),
  theme: z
    .object({
      tile: z
        .string()
        .regex(/^#[0-9a-f]{6}$/)
        .default("#e4572e"),
    })
    .prefault({}),
});

export interface Fleet {
  names: string[];
  /** Resolves once this many devices have been given the level. */
  applied(level: number, devices: number): Promise<void>;
  close(): Promise<void>;
}

/** Devices on the real SDK, all in this process. Resolves once they are online. */
export async function startFleet(url: string, size: number): Promise<Fleet> {
  const names = Array.from({ length: size }, (_, i) => `d${i}`);
  let awaited = { level: -1, left: 0, done() {} };
  const twins = names.map((device) =>
    connect({
      ...{ url, game: GAME, device, config, storage: false, captureErrors: false, autoProfile: false },
      onConfig: ({ level }) => void (level === awaited.level && --awaited.left === 0 && awaited.done()),
      commands: { ping: { run: () => "pong" } },
    }),
  );
  await Promise.all(twins.map((twin) => twin.flush()));
  return {
    names,
    applied: (level, devices) =>
      new Promise((done) => {
        awaited = { level, left: devices, done };
      }),
    close: async () => void (await Promise.all(twins.map((twin) => twin.close({ timeoutMs: 1000 })))),
  };
}
