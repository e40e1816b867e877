import { createStore, type StoreApi } from "zustand/vanilla";
import type { Api } from "../../shared/api/client.ts";
import type { SessionDetail } from "../../shared/api/sessions.ts";
import type { UpKind } from "../../shared/protocol/registry.ts";
import type { SessionKey } from "../../shared/protocol/topics.ts";
import type { Timeline } from "../../shared/timeline/timeline.ts";
import type { Connection } from "./connection.ts";
import type { Marks } from "./playback/marks.ts";
import { type Direction, neighbourTime, type TwinKind } from "./playback/stepping.ts";
import { extentOf, fitView, revealTime } from "./playback/view.ts";
import { SessionLoader } from "./session-loader.ts";
import { clamp, holds, lengthOf, type Span } from "./span.ts";

const LIVE_VIEW_MS = 60_000;
/** Playback keeps this much real time loaded ahead of it. */
const PLAY_AHEAD_MS = 1500;

export interface SessionState {
  key: SessionKey;
  /** Holds only a window around the cursor. It changes in place, so watch `version`. */
  timeline: Timeline;
  marks: Marks;
  version: number;
  detail: SessionDetail;
  /**
   * The span in which the timeline holds every entry. The heavy kinds, such as physics, are held for less than this.
   */
  loaded: Span;
  /** False while the moment at the cursor is being loaded. */
  ready: boolean;
  error?: Error;
  endT: number;
  cursorT: number;
  /**
   * A time from the page's address that the recording has not reached yet, as when the device is offline. The cursor
   * moves there once it can.
   */
  awaitedT?: number;
  /** The cursor stays at the end. */
  live: boolean;
  playing: boolean;
  speed: number;
  /** Playback repeats the selection or, without one, the session. */
  loop: boolean;
  /** The range that the time axis shows. */
  view: Span;
  selection?: Span;
  setDetail(detail: SessionDetail): void;
  seek(t: number): void;
  /** Seeks to a time from the page's address, now or once the recording has reached it. */
  open(t: number): void;
  /** Seeks to a time, and pauses there. */
  pauseAt(t: number): void;
  /** Pauses on the board, physics step or mark before or after the one at the cursor, if there is one. */
  step(by: TwinKind | "mark", direction: Direction): Promise<void>;
  goLive(): void;
  play(): void;
  pause(): void;
  setSpeed(speed: number): void;
  setLoop(loop: boolean): void;
  /** When live, only the span's length is used, and the view stays at the session's end. */
  setView(view: Span): void;
  /** Moves the view to begin at another time. That ends live mode, unless the view still shows the session's end. */
  pan(fromT: number): void;
  select(selection: Span | undefined): void;
  /** Moves a playing cursor on by some real time. */
  advance(elapsedMs: number): void;
  close(): void;
}

export type SessionStore = StoreApi<SessionState>;

/** Whether the session has a kind. The timeline is asked too, since the kind may have only just begun to arrive. */
export const hasKind = ({ detail, timeline }: SessionState, kind: UpKind): boolean =>
  detail.kinds.includes(kind) || timeline.latestAt(kind, Infinity) !== undefined;

interface StoreOptions {
  api: Api;
  connection: Connection;
  detail: SessionDetail;
  /** Where the cursor begins; live without it. */
  t?: number;
}

/** One session on the screen: its data, its cursor and what is selected. */
export function createSessionStore({ api, connection, detail, t: startT }: StoreOptions): SessionStore {
  const key = { game: detail.game, device: detail.device, session: detail.session };
  /** The length of the live view. It is kept apart from `view`, which is shorter while the session is young. */
  let liveViewMs = LIVE_VIEW_MS;
  const liveView = (endT: number, extent: Span): Span => fitView({ from: endT - liveViewMs, to: endT }, extent);

  return createStore<SessionState>((set, get) => {
    const loader = new SessionLoader({
      api,
      connection,
      key,
      endT: detail.durationMs,
      onChange: () => update({ version: get().version + 1 }),
    });

    function update(change: Partial<SessionState>): void {
      const next = { ...get(), ...change };
      // An imported clip can hold frames from after its end, where it has no twin, so its own length is used.
      const endT = next.detail.imported ? next.detail.durationMs : loader.endT;
      const wantedT = next.live || next.playing ? undefined : next.awaitedT;
      const cursorT = next.live ? endT : wantedT === undefined ? next.cursorT : Math.min(wantedT, endT);
      const awaitedT = wantedT === cursorT ? undefined : wantedT;
      loader.focus(next.live ? undefined : cursorT, next.playing ? next.speed * PLAY_AHEAD_MS : 0);
      const { from, to } = loader.loaded ?? { from: cursorT, to: cursorT };
      const loaded = sameOr(next.loaded, { from, to: Math.min(to, endT) });
      const extent = extentOf(next.detail.fromT, endT);
      const asked = wantedT === undefined || cursorT === next.cursorT ? next.view : extent;
      const view = sameOr(get().view, next.live ? liveView(endT, extent) : fitView(asked, extent));
      set({ ...change, endT, cursorT, awaitedT, view, loaded, ready: loader.ready, error: loader.error });
    }

    let stepping = Promise.resolve();
    const loopSpan = (): Span => get().selection ?? { from: get().detail.fromT, to: get().endT };
    const endT = detail.durationMs;
    const extent = extentOf(detail.fromT, endT);
    const cursorT = clamp(startT ?? endT, detail.fromT, endT);
    loader.focus(startT === undefined ? undefined : cursorT);

    return {
      key,
      timeline: loader.timeline,
      marks: loader.marks,
      version: 0,
      detail,
      loaded: { from: cursorT, to: cursorT },
      ready: false,
      endT,
      cursorT,
      live: startT === undefined,
      playing: false,
      speed: 1,
      loop: false,
      view: startT === undefined ? liveView(endT, extent) : extent,
      setDetail(detail) {
        loader.hearOfEnd(detail.durationMs);
        set({ detail });
      },
      seek(t) {
        const cursorT = clamp(t, get().detail.fromT, get().endT);
        update({ cursorT, awaitedT: undefined, live: false, view: revealTime(get().view, cursorT, 0.5) });
      },
      open(t) {
        get().seek(t);
        if (t > get().endT && !get().detail.imported) update({ awaitedT: t });
      },
      pauseAt(t) {
        get().pause();
        get().seek(t);
      },
      step(by, direction) {
        // Steps are queued, so that none of several quick presses is lost.
        stepping = stepping
          .then(async () => {
            get().pause();
            const fromT = get().cursorT;
            const t = await neighbourTime(loader, by, fromT, direction);
            if (t !== undefined && get().cursorT === fromT) get().seek(t);
          })
          .catch((error) => set({ error }));
        return stepping;
      },
      goLive: () => update({ live: true, playing: false, loop: false }),
      play() {
        const { cursorT, endT, detail, loop } = get();
        const restarts = cursorT >= endT || (loop && !holds(loopSpan(), cursorT));
        update({ playing: true, live: false, cursorT: !restarts ? cursorT : loop ? loopSpan().from : detail.fromT });
      },
      pause: () => update({ playing: false, live: false }),
      setSpeed: (speed) => update({ speed }),
      setLoop: (loop) => update({ loop }),
      setView(view) {
        liveViewMs = lengthOf(view);
        update({ view });
      },
      pan(from) {
        const { view, live, endT, detail } = get();
        const moved = fitView({ from, to: from + lengthOf(view) }, extentOf(detail.fromT, endT));
        update({ view: moved, live: live && moved.to >= endT });
      },
      select: (selection) => update({ selection }),
      advance(elapsedMs) {
        const { playing, ready, speed, loop, view, endT } = get();
        if (!playing || !ready) return;
        const t = get().cursorT + elapsedMs * speed;
        const { from, to } = loopSpan();
        const cursorT = loop && (t > to || t < from) ? from : Math.min(t, endT);
        // A view that the user has moved away from the cursor is left there.
        const followed = holds(view, get().cursorT) ? revealTime(view, cursorT, 0.05) : view;
        update({ cursorT, view: followed, playing: loop || t < endT });
      },
      close: () => loader.close(),
    };
  });
}

/** Returns the old object if the span is unchanged, so that components which select it do not render again. */
const sameOr = (old: Span, next: Span): Span => (old.from === next.from && old.to === next.to ? old : next);
