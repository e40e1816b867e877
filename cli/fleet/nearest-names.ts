import leven from "leven";

const MAX_LISTED = 5;
/** An id is no longer than this, but a tag or a typing error may be. */
const MAX_CHARS = 64;

const shortened = (name: string): string => (name.length > MAX_CHARS ? `${name.slice(0, MAX_CHARS)}…` : name);

/** Case and separators are the commonest slips, so they count for nothing. */
const bare = (name: string): string => name.toLowerCase().replace(/[-_ ]/g, "");

/** A list of bounded length, with the names most like `typed` first. */
export function nearestNames(typed: string, names: readonly string[]): string {
  const wanted = bare(shortened(typed));
  const ranked = [...new Set(names)]
    .map(shortened)
    .map((name) => ({ name, away: leven(wanted, bare(name)) }))
    .sort((a, b) => a.away - b.away);
  const listed = ranked.slice(0, MAX_LISTED).map(({ name }) => name);
  return listed.join(", ") + (ranked.length > MAX_LISTED ? ` and ${ranked.length - MAX_LISTED} more` : "");
}
