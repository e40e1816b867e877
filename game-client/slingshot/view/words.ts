import type { Popup } from "../../engine/page/popups.ts";
import type { Slingshot } from "../game.ts";
import type { Action } from "../match.ts";
import { nodeOf, upgradesOf } from "../rules/run.ts";
import { kinds } from "../rules/units.ts";

export function hintFor({ match, computer, paused }: Slingshot): string {
  const shooter = match.turn.shooter?.unit;
  if (paused) return "Paused by the operator";
  if (match.run.phase === "map") return "Choose the next stop";
  if (!shooter) return "The fight is over";
  const { name } = kinds[shooter.kind];
  if (match.shooting) return `${name} flies`;
  return computer.hasTurn ? `${name} takes aim` : `Your turn: pull back to shoot the ${name}`;
}

/** What to announce or ask after an action. */
export function popupsFor(game: Slingshot, action: Action): Popup[] {
  const { match } = game;
  const { phase, path, floors, turn, ownArena, tuning } = match.run;
  const again = [{ label: "New run", run: () => game.restart(ownArena) }];
  if (phase === "won") return [{ title: "The Tyrant has fallen", text: `You won in ${turn} turns`, choices: again }];
  if (phase === "lost")
    return [{ title: "Defeat", text: `You reached floor ${path.length} of ${floors}`, choices: again }];
  if (phase === "reward") {
    const choices = upgradesOf(match.run).map(({ name, effect }, choice) => {
      return { label: name, detail: effect, run: () => match.upgrade(choice) };
    });
    return [...(action === "turn" ? [{ title: "Victory" }] : []), { title: "Take one upgrade", choices }];
  }
  if (action === "start" && ownArena.length > 0 && tuning.arena.length > 0) {
    return [{ title: "The operator's arena comes first", text: "Yours is used when theirs is unset" }];
  }
  if (action !== "enter") return [];
  const kind = nodeOf(match.run)?.kind;
  if (kind === "camp") return [{ title: "Your party rests" }];
  return [{ title: kind === "boss" ? "The Tyrant" : `Floor ${path.length}` }];
}
