import { lengthMsOf, type Session, type SessionQuery } from "../../../../shared/api/sessions.ts";
import { sessionPath } from "../../../../shared/protocol/topics.ts";

/** One page of the sessions that match. Those without a value to sort by come last in either order. */
export function searchSessions(all: Session[], query: SessionQuery): Session[] {
  const { game, device, build, tag, pinned, from = -Infinity, to = Infinity } = query;
  const { sort = "startedAt", order, offset = 0, limit = Infinity } = query;
  const search = query.search?.toLowerCase();
  const sign = order === "asc" ? 1 : -1;
  const keyOf = sort === "durationMs" ? lengthMsOf : (session: Session) => session[sort];
  const rank = (session: Session): number => sign * (keyOf(session) ?? sign * Infinity);
  const textsOf = (found: Session) => [found.game, found.device, found.session, found.build, found.name, found.note];
  return all
    .filter(
      (found) =>
        (game === undefined || found.game === game) &&
        (device === undefined || found.device === device) &&
        (build === undefined || found.build === build) &&
        (tag === undefined || found.tags.includes(tag)) &&
        (pinned === undefined || found.pinned === pinned) &&
        found.startedAt < to &&
        found.startedAt + found.durationMs >= from &&
        (!search || textsOf(found).some((text) => text?.toLowerCase().includes(search))),
    )
    .sort((a, b) => rank(a) - rank(b) || b.startedAt - a.startedAt || (sessionPath(a) < sessionPath(b) ? -1 : 1))
    .slice(offset, offset + limit);
}
