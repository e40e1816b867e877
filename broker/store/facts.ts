import { type FrameSummary, summarise } from "../../shared/analysis/summary.ts";
import type { Manifest } from "../../shared/kinds/manifest.ts";
import type { Pause } from "../../shared/kinds/profile.ts";
import type { Status } from "../../shared/kinds/status.ts";
import { reportNote } from "../../shared/protocol/report.ts";
import type { Placed } from "../../shared/timeline/entry.ts";
import { type AssetPiece, mentionsOf, pieceOf } from "./asset-facts.ts";
import { binCountsOf } from "./frame-histogram.ts";

const LISTED_NOTE_CHARS = 200;

/** What the catalogue needs of a payload. It is journalled with the message, so the store never parses one. */
export interface Facts {
  device?: Pick<Status, "build" | "platform" | "tags">;
  run?: Manifest["run"];
  isError?: true;
  /** The start of a bug report's note. */
  report?: string;
  isGoodbye?: boolean;
  /** The session's new start time, after the host's clock was changed. It replaces what earlier messages imply. */
  startedAt?: number;
  corrects?: Placed["corrects"];
  /** Each bin of the frames' histogram in turn, followed by its count. */
  binCounts?: number[];
  /** In the journal of release 0.1.0 instead: the bin of each frame. */
  bins?: number[];
  summaries?: FrameSummary[];
  /** A pause that has begun. The summaries have only those that have ended. */
  announced?: Pause;
  holding?: boolean;
  piece?: AssetPiece;
  /** The names of the assets that the message mentions. */
  mentions?: string[];
}

export const factsOf = (placed: Placed): Facts | undefined =>
  placed.corrects ? { ...factsOfValue(placed), corrects: placed.corrects } : factsOfValue(placed);

function factsOfValue(placed: Placed): Facts | undefined {
  if (placed.kind === "profile") {
    return {
      binCounts: binCountsOf(placed.value.ms),
      summaries: summarise(placed.value),
      announced: placed.value.pauses.findLast((pause) => pause.ms === 0),
    };
  }
  if (placed.kind === "event") {
    const isError = placed.value.level === "error" || undefined;
    // Drop half a surrogate pair that the cut may have left.
    const report = reportNote(placed.value)
      ?.slice(0, LISTED_NOTE_CHARS)
      .replace(/[\ud800-\udbff]$/, "");
    return isError || report !== undefined ? { isError, report } : undefined;
  }
  if (placed.kind === "holding") return placed.value;
  if (placed.kind === "manifest" && placed.value.run) return { run: placed.value.run };
  if (placed.kind === "status" && placed.value.online) {
    const { build, platform, tags } = placed.value;
    return { device: { build, platform, tags } };
  }
  if (placed.isGoodbye !== undefined) return { isGoodbye: placed.isGoodbye };
  const piece = pieceOf(placed);
  if (piece) return { piece };
  const mentions = mentionsOf(placed);
  return mentions.length > 0 ? { mentions } : undefined;
}
