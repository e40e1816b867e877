import type { Mark } from "./marks.ts";

const LEAD_CHARS = 12;
const EXCERPT_CHARS = 160;

/** Finds a text in a mark's data, ignoring case. It also tries the text escaped as JSON, for a path's backslashes. */
function placeIn({ detail, whole = detail }: Mark, wanted: string): number {
  const text = whole.toLowerCase();
  const at = text.indexOf(wanted);
  return at >= 0 ? at : text.indexOf(JSON.stringify(wanted).slice(1, -1));
}

/** Returns a test for marks that contain a text. It remembers its answer for each mark. */
export function markSearch(search: string): (mark: Mark) => boolean {
  const wanted = search.trim().toLowerCase();
  const known = new WeakMap<Mark, boolean>();
  return (mark) => {
    if (!wanted) return true;
    const found =
      known.get(mark) ?? (`${mark.name} ${mark.detail}`.toLowerCase().includes(wanted) || placeIn(mark, wanted) >= 0);
    known.set(mark, found);
    return found;
  };
}

/** The start of a mark's data or, in a search, the part that matches. */
export function excerptOf(mark: Mark, search: string): string {
  const from = search.trim() ? placeIn(mark, search.trim().toLowerCase()) - LEAD_CHARS : 0;
  return from > LEAD_CHARS ? `…${(mark.whole ?? mark.detail).slice(from, from + EXCERPT_CHARS)}` : mark.detail;
}
