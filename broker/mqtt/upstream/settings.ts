import querystring from "node:querystring";
import { type ConnectionOptions, createSecureContext } from "node:tls";
import { isLoopback } from "../../../shared/api/hosts.ts";
import { filterSchema } from "../../../shared/protocol/filters.ts";

const SCHEMES = new Map([
  ["mqtt:", { port: 1883, isSecure: false, isWebSocket: false }],
  ["mqtts:", { port: 8883, isSecure: true, isWebSocket: false }],
  ["ws:", { port: 80, isSecure: false, isWebSocket: true }],
  ["wss:", { port: 443, isSecure: true, isWebSocket: true }],
]);
const TLS_FLAGS = ["ca", "cert", "key", "alpn"] as const;
const MAX_ALPN_BYTES = 255;

export interface UpstreamOptions {
  /** Tried in turn. */
  urls: string[];
  /** The filters to follow. */
  topics: string[];
  username?: string;
  password?: string;
  /** These three are the contents of PEM files. */
  ca?: string;
  cert?: string;
  key?: string;
  alpn?: string;
  maxQos: 1 | 2;
}

/** One address of the other broker. */
export interface Address {
  /** Without credentials, and without a query, which may hold some too. */
  url: string;
  host: string;
  port: number;
  /** Given for an encrypted link. */
  tls?: ConnectionOptions;
  /** Given for a WebSocket. It has the query. */
  webSocketUrl?: string;
  username?: string;
  password?: string;
}

function readTls({ ca, cert, key, alpn }: UpstreamOptions): ConnectionOptions {
  if (!cert !== !key) throw new Error("--upstream-cert and --upstream-key go together. Give both.");
  if (alpn && Buffer.byteLength(alpn) > MAX_ALPN_BYTES) throw new Error("--upstream-alpn must be at most 255 bytes.");
  try {
    createSecureContext({ cert, key });
  } catch (error) {
    const { reason, message } = error as Error & { reason?: string };
    throw new Error(
      `--upstream-cert and --upstream-key cannot be used (${reason ?? message}). Give a certificate and its own key, without a passphrase.`,
    );
  }
  return { ca, cert, key, ALPNProtocols: alpn ? [alpn] : undefined };
}

/** The flags' credentials win over those in a URL. Errors never quote a URL, which may hold a password. */
export function readAddresses(options: UpstreamOptions): Address[] {
  return options.urls.map((text) => {
    const url = URL.canParse(text) ? new URL(text) : undefined;
    const scheme = url && SCHEMES.get(url.protocol);
    if (!url?.hostname || !scheme) {
      throw new Error("--upstream must be mqtt://HOST[:PORT], or the same with mqtts://, ws:// or wss://.");
    }
    const tlsFlag = TLS_FLAGS.find((flag) => options[flag]);
    if (tlsFlag && !scheme.isSecure) {
      throw new Error(`--upstream-${tlsFlag} is for an encrypted link. Begin --upstream with mqtts:// or wss://.`);
    }
    const place = `${url.protocol}//${url.host}${scheme.isWebSocket && url.pathname !== "/" ? url.pathname : ""}`;
    return {
      url: place,
      host: url.hostname.replace(/^\[|\]$/g, ""),
      port: Number(url.port || scheme.port),
      tls: scheme.isSecure ? readTls(options) : undefined,
      webSocketUrl: scheme.isWebSocket ? place + url.search : undefined,
      // Unlike decodeURIComponent, this keeps a % that begins no escape.
      username: options.username ?? (querystring.unescape(url.username) || undefined),
      password: options.password ?? (querystring.unescape(url.password) || undefined),
    };
  });
}

/** Whether a URL names the same host and port. Another port may be another broker. */
export function isAddressOf(text: string, { url, port }: Address): boolean {
  if (!URL.canParse(text)) return false;
  const hostOf = ({ hostname }: URL): string => (isLoopback(hostname) ? "localhost" : hostname.toLowerCase());
  const given = new URL(text);
  return hostOf(given) === hostOf(new URL(url)) && Number(given.port || SCHEMES.get(given.protocol)?.port) === port;
}

function overlap([a, ...restA]: string[], [b, ...restB]: string[]): boolean {
  if (a === "#" || b === "#" || a === undefined || b === undefined) return a === "#" || b === "#" || a === b;
  return (a === b || a === "+" || b === "+") && overlap(restA, restB);
}

/**
 * Checks the filters, and refuses any that overlap: a broker may deliver a message once for each filter that matches.
 */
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
