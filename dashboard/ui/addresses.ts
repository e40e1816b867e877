import { formatSide, type NamedSession } from "../../shared/analysis/compare/side.ts";
import { type Scope, scopeOf } from "../../shared/config/layers.ts";
import { type DeviceKey, devicePath, type SessionKey, sessionPath } from "../../shared/protocol/topics.ts";

export const deviceAddress = (key: DeviceKey): string => `/devices/${devicePath(key)}`;

export const sessionAddress = (key: SessionKey, t?: number): string =>
  `/sessions/${sessionPath(key)}${t === undefined ? "" : `?t=${t}`}`;

export const configAddress = (game: string, scope: Scope = {}, tab?: string): string =>
  `/config?${new URLSearchParams({ game, ...scopeOf(scope), ...(tab && { tab }) })}`;

/** `a` is the baseline. Each is a session, or a range of one. */
export function compareAddress(a?: SessionKey & NamedSession, b?: NamedSession): string {
  const side = (session: NamedSession): string => formatSide({ by: "session", sessions: [session] });
  return `/compare?${new URLSearchParams({ ...(a && { game: a.game, a: side(a) }), ...(b && { b: side(b) }) })}`;
}
