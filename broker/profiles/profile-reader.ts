import { setImmediate } from "node:timers/promises";
import { gunzipSync } from "node:zlib";
import { Analyzer } from "../../shared/analysis/analyzer.ts";
import { distinctFunctions, originals } from "../../shared/analysis/code-calls.ts";
import { type ConfigSpan, configSpans } from "../../shared/analysis/config-changes.ts";
import { type Second, toSecond } from "../../shared/analysis/findings/seconds.ts";
import { extent, type Span, snapped, spanOf } from "../../shared/analysis/span.ts";
import { type FrameSummary, secondOf } from "../../shared/analysis/summary.ts";
import type { Analysis } from "../../shared/api/profiles.ts";
import type { Session, SessionQuery } from "../../shared/api/sessions.ts";
import type { UpKind } from "../../shared/protocol/registry.ts";
import type { SessionKey } from "../../shared/protocol/topics.ts";
import { TimeSlicer } from "../../shared/time-slicer.ts";
import { type Entry, entryOf, readEntry } from "../../shared/timeline/entry.ts";
import { Timeline } from "../../shared/timeline/timeline.ts";
import { Track } from "../../shared/timeline/track.ts";
import type { Remote } from "../rpc/protocol.ts";
import { readBlock } from "../store/block.ts";
import { summariesIn } from "../store/summary-page.ts";
import { sessionOf } from "../store/worker/recording/generation.ts";
import type { ConsoleFunctions } from "./console-functions.ts";

/** A long analysis lets the others in this often. */
const SLICE_MS = 4;

const NEWEST_FIRST = { sort: "startedAt", order: "desc", offset: 0 } as const;

/** These messages were within the console's limits when they arrived, and stay readable if those are lowered. */
const payloadOptions = { gunzip: (bytes: Uint8Array) => gunzipSync(bytes), maxJsonDepth: Infinity };

export interface SessionConfigs {
  path: string;
  configs: ConfigSpan[];
}

/** Reads the store for the analyses, a message or a page at a time. */
export class ProfileReader {
  readonly #store: Remote<ConsoleFunctions>;

  constructor(store: Remote<ConsoleFunctions>) {
    this.#store = store;
  }

  /** Rejects with a 404 if there is none. */
  session({ game, device, session }: SessionKey): Promise<Session> {
    return this.#store.call("session", { game, device, session });
  }

  /** Those with frames, newest first. */
  async sessions(query: Partial<SessionQuery>): Promise<Session[]> {
    const sessions = await this.#store.call("sessions", { ...NEWEST_FIRST, ...query });
    return sessions.filter((session) => session.kinds.includes("profile"));
  }

  /** In the order of the keys, with undefined for one that is gone. */
  sessionsByKey(keys: SessionKey[]): Promise<(Session | undefined)[]> {
    return this.#store.call("sessionsByKey", keys);
  }

  /** In no set order, and with some from just outside the span. `onBytes` hears the size of each as it is stored. */
  async *entries<K extends UpKind>(
    key: SessionKey,
    span: Span,
    kinds: K[],
    onBytes?: (bytes: number) => void,
  ): AsyncIterable<Entry<K>> {
    for await (const block of this.#store.read("window", key, { ...span, kinds })) {
      const slicer = new TimeSlicer({ sliceMs: SLICE_MS, pause: setImmediate });
      for (const record of readBlock(block)) {
        onBytes?.(record.bytes);
        const entry = entryOf(record.toMessage(), payloadOptions);
        if (entry) yield entry as Entry<K>;
        if (slicer.isUsedUp) await slicer.rest();
      }
    }
  }

  /** For short spans: it holds them whole. Sampled functions are as the build's source maps have them. */
  async timeline(key: SessionKey, span: Span, kinds: UpKind[]): Promise<Timeline> {
    const timeline = new Timeline();
    const withLate: UpKind[] = kinds.includes("profile") ? [...kinds, "zones"] : kinds;
    for await (const entry of this.entries(key, span, withLate)) timeline.add(entry);
    const called = timeline
      .range("profile")
      .flatMap(({ value: { code } }) => [...(code?.stacks ?? []), ...(code?.callbacks ?? [])]);
    const ran = distinctFunctions(called);
    const originalOf = originals(ran, ran.length > 0 ? await this.#store.call("originals", key, ran) : []);
    for (const one of called) Object.assign(one, originalOf(one));
    return timeline;
  }

  /** Of every second that has a part in the span, in order. */
  async *summaries(key: SessionKey, { from, to }: Span): AsyncIterable<FrameSummary[]> {
    for await (const page of this.#store.read("summaries", key, { from: secondOf(from), to })) yield summariesIn(page);
  }

  async seconds(key: SessionKey, span: Span): Promise<Second[]> {
    const seconds: Second[] = [];
    for await (const page of this.summaries(key, span)) {
      for (const summary of page) if (summary.frames > 0) seconds.push(toSecond(summary));
    }
    return seconds;
  }

  async configs(key: SessionKey): Promise<ConfigSpan[]> {
    return configSpans((await this.timeline(key, spanOf(), ["reported"])).range("reported"));
  }

  /** Of the sessions with frames that have reported a config, newest first. */
  async configsOfEach(query: Partial<SessionQuery>): Promise<SessionConfigs[]> {
    const found: SessionConfigs[] = [];
    let path: string | undefined;
    let reports = new Track<"reported">();
    function endSession(next?: string): void {
      if (path) found.push({ path, configs: configSpans(reports.entries) });
      [path, reports] = [next, new Track()];
    }
    for await (const block of this.#store.read("configs", { ...NEWEST_FIRST, ...query })) {
      for (const record of readBlock(block)) {
        const owner = sessionOf(record.address);
        if (owner !== path) endSession(owner);
        reports.add(readEntry(record.toMessage(), payloadOptions) as Entry<"reported">);
      }
    }
    endSession();
    return found;
  }

  /** Analyses some spans, and each of their `parts` by itself, in one pass over the frames. */
  async analyse(key: SessionKey, spans: Span[], parts: Span[][] = []): Promise<[Analysis, ...Analysis[]]> {
    const whole = new Analyzer(spans.map(snapped));
    const others = parts.map((part) => new Analyzer(part.map(snapped)));
    for await (const { kind, value } of this.entries(key, snapped(extent(spans)), ["profile", "zones"])) {
      for (const analyzer of [whole, ...others]) analyzer[kind === "zones" ? "addLateZones" : "add"](value);
    }
    return [whole.result(), ...others.map((analyzer) => analyzer.result())];
  }
}
