import { ApiError } from "../../api/endpoint.ts";
import type { Range } from "../../protocol/message.ts";

export interface NamedSession extends Range {
  device: string;
  session: string;
}

/** The frames on one side of a comparison. */
export type Side =
  { by: "build"; name: string } | { by: "rev"; name: string } | { by: "session"; sessions: NamedSession[] };

const SESSION = /^([\w-]+)\/([\w-]+)(?:@(\d+(?:\.\d+)?)?-(\d+(?:\.\d+)?)?)?$/;

/** Throws an `ApiError` that shows the forms. */
export function parseSide(text: string): Side {
  const refuse = (fault: string): never => {
    const forms = "build:NAME, rev:REV, session:DEVICE/SESSION or session:DEVICE/SESSION@FROM-TO (milliseconds)";
    throw new ApiError(400, `"${text}" ${fault}. Write ${forms}.`);
  };
  const [, by, name] = /^(build|rev|session):(.+)$/s.exec(text) ?? [];
  if (!name) return refuse("names no side to compare");
  if (by === "build" || by === "rev") return { by, name };
  const sessions = name.split(",").map((item): NamedSession => {
    const [, device, session, ...ends] = SESSION.exec(item.trim()) ?? [];
    if (!device || !session) return refuse("is no list of sessions");
    const [from, to] = ends.map((end) => (end === undefined ? undefined : Number(end)));
    return (from ?? 0) < (to ?? Infinity)
      ? { device, session, from, to }
      : refuse("has a range that ends before it begins");
  });
  return { by: "session", sessions };
}

export function formatSide(side: Side): string {
  if (side.by !== "session") return `${side.by}:${side.name}`;
  const items = side.sessions.map(({ device, session, from, to }) => {
    const range = from === undefined && to === undefined ? "" : `@${from ?? ""}-${to ?? ""}`;
    return `${device}/${session}${range}`;
  });
  return `session:${items.join(",")}`;
}
