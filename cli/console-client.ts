import { json } from "node:stream/consumers";
import type { Command } from "commander";
import { type Api, createApi, type Fetch } from "../shared/api/client.ts";
import { httpRequest } from "./http-request.ts";

export interface ConsoleOptions {
  server: string;
  token?: string;
  idempotencyKey?: string;
}

export interface Streamed {
  body: AsyncIterable<Uint8Array> | null;
}

export type ConsoleApi = Api<Streamed>;

export const withServer = (command: Command): Command =>
  command
    .option("--server <url>", "the console's address", "http://127.0.0.1:4800")
    .option("--token <token>", "a token, if the console asks for one");

/** Adds the flags of a command that talks to a running console. */
export const withConsole = (command: Command): Command =>
  withServer(command).option(
    "--idempotency-key <key>",
    "run again with the same key, a command that acts is not done twice",
  );

function remedyFor({ code = "" }: NodeJS.ErrnoException): string {
  if (/SELF_SIGNED|UNABLE_TO_/.test(code))
    return "To trust its certificate, name the authority's file in NODE_EXTRA_CA_CERTS.";
  if (code.includes("CERT")) return "Give --server the name that its certificate has, or renew the certificate.";
  if (/^(EPROTO|ECONNRESET|EPIPE|HPE_)/.test(code))
    return "Check that it still runs, and that --server has its HTTP port and its scheme, http or https.";
  return 'Start one with "playtwin serve", or give --server.';
}

const send: Fetch<Streamed> = async (url, { body, ...options }) => {
  const { origin } = new URL(url);
  const fail = (error: NodeJS.ErrnoException): never => {
    if (error instanceof SyntaxError) throw error;
    throw new Error(`No console answers at ${origin} (${error.code ?? error.message}). ${remedyFor(error)}`);
  };
  const response = await httpRequest(url, options, body as string | AsyncIterable<Uint8Array> | undefined).catch(fail);
  return { status: response.statusCode ?? 0, body: response, json: () => json(response).catch(fail) };
};

export function cleanToken(token: string | undefined): string | undefined {
  if (token && /[^ -~]/.test(token.trim()))
    throw new Error("The token has a character that no token has. Copy it again.");
  return token?.trim();
}

export function consoleApi({ server, token, idempotencyKey: key }: ConsoleOptions): ConsoleApi {
  if (!/^https?:\/\//.test(server) || !URL.canParse(server))
    throw new Error(`--server must be a URL such as http://127.0.0.1:4800, not "${server}".`);
  return createApi({ server, token: cleanToken(token), key, fetch: send });
}
