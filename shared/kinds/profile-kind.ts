import { misfitFlaw, misfitOf, notingMisfits, withMisfit } from "../protocol/lenient.ts";
import { kind } from "./kind.ts";
import { framesAlone, placeFrames, toFrameBatch } from "./profile/frame-batch.ts";
import { packedProfileSchema, unpackProfile, withoutZones } from "./profile/packed-profile.ts";
import { profileSchema } from "./profile.ts";

export const profileKind = kind({
  qos: 1,
  retain: false,
  reader({ read, inFull }) {
    const [plain, packed] = [notingMisfits(read, profileSchema), notingMisfits(read, packedProfileSchema)];
    return (json) => {
      const profile = json.packed ? packed(json) : plain(json);
      const batch = "packed" in profile ? unpackProfile(profile, inFull) : toFrameBatch(profile);
      return withMisfit(batch, misfitOf(profile));
    };
  },
  flaw: misfitFlaw,
  bulk: { fields: ["layouts", "names", "threads", "zones"], emptied: withoutZones },
  outline: framesAlone,
  place(batch, t) {
    placeFrames(batch, t);
    const { t: starts, pauses } = batch;
    return { times: pauses.length > 0 ? [...starts, ...pauses.map((pause) => pause.t)] : starts };
  },
  flow: "events",
  inForceAtClipStart: true,
  stampedLate: true,
  tier: "detail",
});
