import querystring from "node:querystring";
import { filterSchema } from "../../../shared/protocol/filters.ts";

export interface UpstreamOptions {
  /** Tried in turn. */
  urls: string[];
  /** The filters to follow. */
  topics: string[];
  username?: string;
  password?: string;
  /** A PEM file's content. */
  ca?: string;
  maxQos: 1 | 2;
}

/** One address of the other broker. */
export interface Address {
  /** Without credentials. */
  url: string;
  host: string;
  port: number;
  tls: boolean;
  ca?: string;
  username?: string;
  password?: string;
}

/** The flags' credentials win over those in a URL. Errors never quote a URL, which may hold a password. */
export function readAddresses({ urls, ca, username, password }: UpstreamOptions): Address[] {
  return urls.map((text) => {
    const url = URL.canParse(text) ? new URL(text) : undefined;
    if (!url?.hostname || (url.protocol !== "mqtt:" && url.protocol !== "mqtts:")) {
      throw new Error("--upstream must be mqtt://HOST[:PORT] or mqtts://HOST[:PORT].");
    }
    const tls = url.protocol === "mqtts:";
    if (ca && !tls) throw new Error("--upstream-ca is for an encrypted link. Begin --upstream with mqtts://.");
    return {
      url: `${url.protocol}//${url.host}`,
      host: url.hostname.replace(/^\[|\]$/g, ""),
      port: Number(url.port || (tls ? 8883 : 1883)),
      tls,
      ca,
      // Unlike decodeURIComponent, this keeps a % that begins no escape.
      username: username ?? (querystring.unescape(url.username) || undefined),
      password: password ?? (querystring.unescape(url.password) || undefined),
    };
  });
}

function overlap([a, ...restA]: string[], [b, ...restB]: string[]): boolean {
  if (a === "#" || b === "#" || a === undefined || b === undefined) return a === "#" || b === "#" || a === b;
  return (a === b || a === "+" || b === "+") && overlap(restA, restB);
}

/** A broker may deliver a message once for each filter that matches, and it would be recorded as often. */
export function readFilters(topics: string[]): string[] {
  const filters = [...new Set(topics)];
  for (const [i, filter] of filters.entries()) {
    const fault = filterSchema.safeParse(filter).error?.issues[0]?.message;
    if (fault) throw new Error(`--upstream-topic "${filter}": ${fault}.`);
    const other = filters.slice(0, i).find((earlier) => {
      // A leading wildcard matches no `$` topic.
      return earlier.startsWith("$") === filter.startsWith("$") && overlap(earlier.split("/"), filter.split("/"));
    });
    if (other) {
      throw new Error(
        `--upstream-topic "${other}" and "${filter}" overlap, so messages would be recorded twice. Drop or narrow one.`,
      );
    }
  }
  return filters;
}
