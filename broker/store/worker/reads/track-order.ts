import type { BlockRecord } from "../../block.ts";

const seqRank = ({ seq }: BlockRecord): number => (Number.isNaN(seq) ? Infinity : seq);

/** The order of a timeline's track. */
export const inTrackOrder = (a: BlockRecord, b: BlockRecord): number =>
  a.fromT - b.fromT || seqRank(a) - seqRank(b) || a.id - b.id;
