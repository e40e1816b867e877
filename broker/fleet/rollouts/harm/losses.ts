import { sum } from "simple-statistics";
import { counted } from "../../../../shared/analysis/words.ts";
import type { Life, Loss } from "../life.ts";
import type { Case } from "./case.ts";
import { chanceOf, type Rate } from "./rates.ts";

/** Devices are looked at once a second, so a shorter time up is counted as this long. */
const LEAST_LIFE_MS = 1000;
const FEW_OTHERS_SHARE = 0.1;

/**
 * One test for each kind of loss. Losses are harm if they are less likely than `chance`. The baseline is credited with
 * `usualStages` stages without a loss, so that the test also works with few other devices. A flaky network interrupts
 * devices far more often than it makes them fail, so interruptions need the strongest evidence.
 */
const TESTS: [Loss, chance: number, usualStages: number][] = [
  ["failed", 0.002, 4],
  ["interrupted", 0.0005, 1],
  ["left", 0.003, 2],
];

const lostIn = (lives: readonly Life[], loss: Loss): Life[] =>
  lives.filter(({ lostAfterMs }) => lostAfterMs[loss] !== undefined);

/** Each device counts up to its first loss, so one that is in a loop of crashes counts once. */
export const lossRate = (lives: readonly Life[], loss: Loss): Rate => ({
  count: lostIn(lives, loss).length,
  ms: sum(lives.map(({ lostAfterMs, upMs }) => Math.max(LEAST_LIFE_MS, lostAfterMs[loss] ?? upMs))),
});

export type Fate = "dropped" | "restarted" | "froze" | "quit";

/** What has become of a device, if it is not simply up. */
export function fateOf({ down, lasting }: Life): Fate | undefined {
  if (lasting.failed !== undefined) return "restarted";
  return down?.how === "hidden" || down?.how === "unseen" ? undefined : down?.how;
}

const FATE_WORDS = { dropped: "dropped offline", restarted: "restarted", froze: "froze", quit: "quit" };

function isHarm({ changed, others, holdMs }: Case, loss: Loss, chance: number, usualStages: number): boolean {
  const [ofChanged, ofOthers] = [lossRate(changed, loss), lossRate(others, loss)];
  const [share, othersShare] = [ofChanged.count / changed.length, ofOthers.count / Math.max(1, others.length)];
  if (!(share > othersShare)) return false;
  // One player's goodbye or one blip proves nothing, however soon it comes.
  if (loss !== "failed" && lostIn(changed, loss).filter(fateOf).length < 2) return false;
  if (chanceOf(ofChanged, { ...ofOthers, ms: ofOthers.ms + usualStages * holdMs }) < chance) {
    return ofChanged.count / ofChanged.ms > (1.5 * ofOthers.count) / Math.max(1, ofOthers.ms);
  }
  // A small fleet has too little data to pass that test. There it is harm if most changed devices fail early and hardly
  // any others do.
  const nobodyElseToTry = new Set([...changed, ...others].map(({ device }) => device)).size <= 2;
  const early = changed.filter(({ lostAfterMs: { failed = Infinity } }) => failed <= holdMs + 2 * LEAST_LIFE_MS).length;
  const plain = early > changed.length / 2 && othersShare <= FEW_OTHERS_SHARE && (early >= 2 || nobodyElseToTry);
  return loss === "failed" && plain;
}

/** Changed devices that drop, restart, freeze or quit sooner than the others do. */
export function lostDevices(facts: Case): string | undefined {
  const [loss] = TESTS.find((test) => isHarm(facts, ...test)) ?? [];
  if (!loss) return undefined;
  const { changed, others } = facts;
  const lost = lostIn(changed, loss);
  const fates = [...new Set(lost.map((life) => FATE_WORDS[fateOf(life) ?? "dropped"]))].join(" or ");
  const against =
    others.length > 0 ? `, against ${lostIn(others, loss).length} of ${others.length} without the change` : "";
  return `Devices lost: ${lost.length} of ${counted(changed.length, "changed device")} ${fates}${against}.`;
}
