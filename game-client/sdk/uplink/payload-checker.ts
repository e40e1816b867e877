import { misfitOf } from "../../../shared/protocol/lenient.ts";
import { kindsWhere, type UpKind, upReaders } from "../../../shared/protocol/registry.ts";
import { messageOf } from "../names.ts";

/** These readers skip the envelope, because the encoder overwrites a game's fields of those names. */
const { values } = upReaders((schema) => schema, false);

/**
 * Checks the payloads that a game writes itself, since its developer may not have the dashboard open. It reports only
 * the first mistake of each kind.
 */
export function payloadChecker(onProblem: (message: string) => void): (kind: UpKind, json: string) => void {
  const checked = new Set(kindsWhere((kind) => kind.writtenByGame));
  const toldOfMisfit = new Set<UpKind>();
  return (kind, json) => {
    try {
      const misfit = checked.has(kind) && misfitOf(values[kind](JSON.parse(json)));
      if (!misfit || toldOfMisfit.has(kind)) return;
      toldOfMisfit.add(kind);
      onProblem(`The console ignores a field that ${kind}() was given (${misfit}).`);
    } catch (error) {
      checked.delete(kind);
      onProblem(`The console records but cannot show what ${kind}() was given (${messageOf(error)}).`);
    }
  };
}
