import { nestByTime, nestsByTime } from "../../../shared/kinds/profile/nest-by-time.ts";
import { toName } from "../names.ts";
import type { Channel } from "../orders.ts";
import type { ProfilerThread } from "../twin.ts";
import type { FrameRecorder } from "./frame-recorder.ts";
import { type OpenZone, OpenZones } from "./open-zones.ts";
import type { OwnZones } from "./own-zones.ts";

const MAX_THREADS = 64;
/** Zones that overlap without nesting get lanes of their own. Past this many, they share the last. */
const MAX_LANES = 4;
/** Limits the memory used by a game that begins zones and never ends them. */
const MAX_WAITING_ZONES = 20_000;

interface Parts {
  frames: FrameRecorder;
  channel: Channel;
  clock(): number;
  own: OwnZones;
}

/** Returns `profiler.thread`. */
export function threadsOf(parts: Parts) {
  const { channel } = parts;
  const threads = new Map<string, ProfilerThread>();
  return (name: string): ProfilerThread => {
    const known = threads.get(name);
    if (known) return known;
    if (threads.size === MAX_THREADS) {
      const lose = (): void =>
        channel.lose("overLimit", `Zones of threads past the first ${MAX_THREADS} are left out.`);
      const begin = (): (() => void) => {
        lose();
        return () => {};
      };
      return { begin, add: lose, end() {} };
    }
    const thread = newThread(toName(name), parts);
    threads.set(name, thread);
    return thread;
  };
}

type Job = Parameters<ProfilerThread["add"]>[0];

function placeJob(zones: Job) {
  if (nestsByTime(zones)) return nestByTime(zones);
  const nextStart = [0];
  return zones.map(({ name, ms, depth = 0, start = nextStart[depth] ?? 0 }) => {
    nextStart[depth] = start + ms;
    nextStart[depth + 1] = start;
    return { name, ms, depth, start };
  });
}

/** A zone with a guessed end gets another name, so that it does not distort the figures of its real name. */
const labelOf = ({ name, guessed }: OpenZone): string => (guessed ? `(guessed) ${toName(name)}` : name);

function newThread(name: string, { frames, channel, clock, own }: Parts): ProfilerThread {
  const first = { index: frames.threads.push(name) - 1, freeT: -Infinity };
  const lanes = [first];
  // Zones wait here until the outermost has ended, so that children stay in their parent's frame.
  const open = new OpenZones();
  let leftOut = 0;

  function laneFor({ startT, endT }: OpenZone): number {
    let lane = lanes.find(({ freeT }, i) => freeT <= startT || i === MAX_LANES - 1);
    if (!lane) {
      lane = { index: frames.threads.push(toName(`${name} (${lanes.length + 1})`)) - 1, freeT: 0 };
      lanes.push(lane);
    }
    lane.freeT = endT;
    return lane.index;
  }

  function end(zone: OpenZone): void {
    const ended = open.end(zone, clock());
    if (ended.length === 0 || !frames.current) return;
    const lane = laneFor(zone);
    for (const one of ended) frames.zones.add(labelOf(one), lane, one.depth, one.startT, one.endT);
  }

  function meantBy(zoneName: unknown): OpenZone | undefined {
    // `end` may be passed as a callback, so its argument can be anything.
    if (typeof zoneName === "string") {
      return own.findLast((zone) => zone.openIn === open && zone.name === zoneName) ?? open.named(zoneName);
    }
    if (leftOut > 0) return undefined;
    const zone = own.findLast(({ openIn }) => openIn === open);
    if (!zone && open.hasSeveral) {
      open.markGuessed();
      channel.problem(
        `An end() of the thread "${name}" could mean several open zones, so they are recorded as "(guessed)". Give it the zone's name.`,
      );
    }
    return zone ?? open.last;
  }

  return {
    begin(zoneName) {
      if (open.count < MAX_WAITING_ZONES) {
        const zone = open.begin(zoneName, clock());
        own.add(zone);
        return () => end(zone);
      }
      leftOut++;
      channel.lose("overLimit", `Zones are left out: ${MAX_WAITING_ZONES} of the thread "${name}" wait for an end().`);
      return () => void leftOut--;
    },
    end(zoneName) {
      const zone = meantBy(zoneName);
      if (zone) end(zone);
      else if (leftOut > 0) leftOut--;
      else channel.problem(`The end() of the thread "${name}" was called with no such zone open.`);
    },
    add: channel.guard("A thread's add()", (zones, startT) => {
      const placed = placeJob(zones);
      const jobT = startT ?? clock() - placed.reduce((jobMs, { start, ms }) => Math.max(jobMs, start + ms || 0), 0);
      for (const { name, ms, depth, start } of frames.current ? placed : []) {
        frames.zones.add(name, first.index, depth, jobT + start, jobT + start + ms);
      }
    }),
  };
}
