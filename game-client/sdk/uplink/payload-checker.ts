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
  return (kind, json) => {
    try {
      if (checked.has(kind)) values[kind](JSON.parse(json));
    } catch (error) {
      checked.delete(kind);
      onProblem(`The console records but cannot show what ${kind}() was given (${messageOf(error)}).`);
    }
  };
}
