import { firstIndex } from "../../../../shared/timeline/track.ts";

/** The most gaps that are listed for one kind of one session. Older ones still count as missing. */
export const MAX_GAPS = 1000;

interface Gap {
  fromSeq: number;
  count: number;
  fromT: number;
  toT: number;
}

/** Which values of `seq` have come for one kind of one session. Plain data, so that it can be stored as JSON. */
export interface Sequence {
  nextSeq: number;
  /** Where the message with the highest `seq` ends. */
  endT: number;
  missing: number;
  gaps: Gap[];
  /** The gaps below this `seq` are no longer listed. */
  listedFromSeq: number;
}

export const emptySequence = (): Sequence => ({ nextSeq: 0, endT: 0, missing: 0, gaps: [], listedFromSeq: 0 });

function gapIndex({ gaps }: Sequence, seq: number): number {
  const index = firstIndex(gaps, (gap) => gap.fromSeq + gap.count > seq);
  return (gaps[index]?.fromSeq ?? Infinity) <= seq ? index : -1;
}

/** Whether a `seq` has come. Undefined if it is older than the listed gaps, so that only the recording can tell. */
export function hasSeq(sequence: Sequence, seq: number): boolean | undefined {
  if (seq >= sequence.nextSeq) return false;
  return seq < sequence.listedFromSeq ? undefined : gapIndex(sequence, seq) < 0;
}

/** Takes a `seq` that has not come before. */
export function addSeq(sequence: Sequence, seq: number, fromT: number, toT: number): void {
  const { nextSeq, gaps } = sequence;
  if (seq >= nextSeq) {
    if (seq > nextSeq) gaps.push({ fromSeq: nextSeq, count: seq - nextSeq, fromT: sequence.endT, toT: fromT });
    sequence.missing += seq - nextSeq;
    sequence.nextSeq = seq + 1;
    sequence.endT = toT;
  } else {
    sequence.missing = Math.max(0, sequence.missing - 1);
    const index = gapIndex(sequence, seq);
    const gap = gaps[index];
    if (!gap) return;
    const before = { ...gap, count: seq - gap.fromSeq, toT: fromT };
    const after = { ...gap, fromSeq: seq + 1, count: gap.count - before.count - 1, fromT: toT };
    gaps.splice(index, 1, ...[before, after].filter((part) => part.count > 0));
  }
  const oldest = gaps.length > MAX_GAPS && gaps.shift();
  if (oldest) sequence.listedFromSeq = oldest.fromSeq + oldest.count;
}
