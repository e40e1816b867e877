/** In a stack, an address is followed by its line and column. */
const PLACE = /(:\d{1,9}){1,2}$/;
const WORD = /[^\s"'<>()]+/g;

function wordWithoutQuery(word: string): string {
  const [place = ""] = PLACE.exec(word.slice(-20)) ?? [];
  const address = word.slice(0, word.length - place.length);
  // A relative address can be recognised only by a `?name=` in it.
  const cutAt = address.search(/:\/\/|^\//.test(address) ? /[?#]/ : /\?[\w%.[\]-]{1,64}=/);
  const kept = address.slice(0, cutAt < 0 ? undefined : cutAt);
  return kept.replace(/:\/\/[^/@]*@/, "://").replace(/(\bdata:[\w/+.;=-]{0,80},).+/, "$1") + place;
}

/** Removes the query, fragment, password and inline data from every address in a text, since those may hold secrets. */
export const withoutQueries = (text: string): string => text.replace(WORD, wordWithoutQuery);
