import type { UpKind } from "../../../../shared/protocol/registry.ts";
import type { SessionState } from "./session-state.ts";

/** Messages of one kind that were lost to damage. They count as missing. */
export interface Loss {
  kind: string | null;
  messages: number;
  fromT: number;
  toT: number;
  fromSeq: number | null;
  toSeq: number | null;
}

export function applyLoss(state: SessionState, { kind, messages, fromT, toT, fromSeq, toSeq }: Loss): void {
  state.bytes -= Math.round((state.bytes * messages) / Math.max(messages, state.messages));
  state.messages = Math.max(0, state.messages - messages);
  const sequence = state.kinds[kind as UpKind];
  if (!sequence) return;
  if (fromSeq === null || toSeq === null) {
    sequence.missing += messages;
    return;
  }
  const count = toSeq - fromSeq + 1;
  const others = sequence.gaps.filter((gap) => gap.fromSeq < fromSeq || gap.fromSeq > toSeq);
  sequence.missing += Math.min(messages, count);
  sequence.gaps = [...others, { fromSeq, count, fromT, toT }].sort((a, b) => a.fromSeq - b.fromSeq);
}
