import type { IncomingMessage } from "node:http";
import type { Peer } from "../access/grant.ts";
import { originOf } from "../access/origins.ts";

/** The cookie counts only on the console's own pages: a browser also sends it for a page on another port. */
export const peerOf = ({ socket, headers }: IncomingMessage): Peer => ({
  address: socket.remoteAddress ?? "",
  cookie: originOf(headers) === "own" ? headers.cookie : undefined,
});
