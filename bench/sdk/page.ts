// The page of sdk-thread.bench.ts.
import mqtt from "mqtt";
import { type BodyInput, connect, type Twin, type Zones } from "playtwin/sdk";
import { markZones, syntheticWorld } from "./synthetic-game.ts";

export type Way = "nothing" | "sdk" | "hand-made";
export type Steps = readonly (readonly BodyInput[])[];

const url = `ws://${location.host}/mqtt`;
let twin: Twin;
let report: (bodies: readonly BodyInput[], step: number) => void;
let nextBodies: (step: number) => readonly BodyInput[];
let flush = async (): Promise<unknown> => undefined;
let step = 0;

async function sdk(): Promise<typeof report> {
  twin = connect({ url, game: "bench", device: "page" });
  flush = twin.flush;
  await flush();
  const { profiler } = twin;
  return (bodies, step) => {
    profiler.beginFrame();
    markZones(profiler);
    twin.physics({ step, bodies });
    profiler.counter("drawCalls", 42);
    profiler.endFrame();
  };
}

async function handMade(): Promise<typeof report> {
  const client = await mqtt.connectAsync(url);
  flush = () => client.publishAsync("bench/flush", "", { qos: 1 });
  return (bodies, step) => {
    const t = performance.now();
    const zones: { name: string; start: number; ms: number; depth: number }[] = [];
    const open: typeof zones = [];
    const marker: Zones = {
      begin(name) {
        const zone = { name, start: performance.now() - t, ms: 0, depth: open.length };
        zones.push(zone);
        open.push(zone);
      },
      end() {
        const zone = open.pop();
        if (zone) zone.ms = performance.now() - t - zone.start;
      },
    };
    markZones(marker);
    const frames = [{ t, ms: performance.now() - t, zones, counters: { drawCalls: 42 } }];
    client.publish("playtwin/v1/up/bench/page/physics", JSON.stringify({ t, step, bodies }), { qos: 1 });
    client.publish("playtwin/v1/up/bench/page/profile", JSON.stringify({ frames }), { qos: 1 });
  };
}

const page = {
  /** The bodies are 200 synthetic ones, or recorded steps played in a loop. */
  async start(way: Way, recorded?: Steps): Promise<void> {
    const world = syntheticWorld(200, 1 / 3);
    nextBodies = (step) => {
      if (!recorded) world.step();
      return recorded?.[step % recorded.length] ?? world.bodies;
    };
    report = way === "nothing" ? () => {} : await (way === "sdk" ? sdk() : handMade());
  },

  /** At the display's pace, so that caches cool between frames as in a game. */
  async play(frames: number, reportsPerFrame = 1): Promise<void> {
    for (let frame = 0; frame < frames; frame++) {
      await new Promise(requestAnimationFrame);
      for (let i = 0; i < reportsPerFrame; i++) report(nextBodies(++step), step);
    }
  },

  /** Frames back to back, each with `zoneSets` x 30 zones and a step of `count` bodies. Returns their time. */
  rush(frames: number, zoneSets: number, count: number): number {
    const { bodies } = syntheticWorld(count, 0);
    const startMs = performance.now();
    for (let frame = 0; frame < frames; frame++) {
      twin.profiler.beginFrame();
      for (let set = 0; set < zoneSets; set++) markZones(twin.profiler);
      if (count > 0) twin.physics({ bodies });
      twin.profiler.endFrame();
    }
    void twin.flush();
    return performance.now() - startMs;
  },

  /** Resolves when all that was sent has been acknowledged. */
  flush: async (): Promise<void> => void (await flush()),
};

declare global {
  var benchPage: typeof page;
}
globalThis.benchPage = page;
