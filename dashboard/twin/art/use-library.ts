import { useEffect, useMemo } from "react";
import { changedTopic } from "../../../shared/protocol/topics.ts";
import { api } from "../../data/api.ts";
import { useConnection } from "../../data/connection-context.ts";
import { AssetLibrary } from "./asset-library.ts";

/** A game's assets, which are asked for again whenever the console says that one has come. */
export function useLibrary(game: string): AssetLibrary {
  const connection = useConnection();
  const library = useMemo(() => new AssetLibrary(api, game), [game]);
  useEffect(() => connection.subscribe(changedTopic("assets"), () => library.retry()), [connection, library]);
  return library;
}
