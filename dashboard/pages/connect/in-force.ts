import { listTokens, type TokenInfo } from "../../../shared/api/access.ts";
import { useApi } from "../../data/api.ts";

/** The tokens made on this page that have not been revoked since. */
export function useInForce<T extends TokenInfo>(made: readonly T[]): T[] {
  // `stamp` refetches the list, since one from before the last token was made would lack it.
  const { data } = useApi(listTokens, {}, { enabled: made.length > 0, stamp: made.at(-1)?.id, forget: true });
  return made.filter(({ id }) => data?.some((token) => token.id === id) ?? true);
}
