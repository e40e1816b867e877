import { fileURLToPath } from "node:url";

/** This runs from dist/sdk/. */
const SDK = fileURLToPath(new URL("./bundlers/index.js", import.meta.url)).replaceAll("\\", "/");

/** A page tells Vite by this event which twin it is. */
export const TWIN_EVENT = "playtwin:twin";

export interface Development {
  /** The console's own WebSocket, or else the path on Vite that leads to it. */
  endpoint: { url: string } | { relayPath: string };
  dashboardUrl: string;
  token?: string;
}

/** What a game gets as `playtwin/sdk`: the SDK, with defaults for the options that the game leaves out. */
export function sdkModule(build: string, development?: Development): string {
  const text = JSON.stringify;
  const start = `import { connect as open } from ${text(SDK)};
export * from ${text(SDK)};
export function connect(given) {
  const options = {};
  for (const name in given) options[name] = given[name];
  options.build ??= ${text(build)};`;
  if (!development) return `${start}\n  return open(options);\n}\n`;
  const { endpoint, dashboardUrl, token } = development;
  const url =
    "url" in endpoint
      ? text(endpoint.url)
      : `new URL(import.meta.url).origin.replace("http", "ws") + ${text(endpoint.relayPath)} + encodeURIComponent(options.game)`;
  return `${start}
  if (options.url) return open(options);
  options.url = ${url};
  options.dashboardUrl ??= ${text(dashboardUrl)};
  options.token ??= ${text(token)};
  const twin = open(options);
  import.meta.hot?.send(${text(TWIN_EVENT)}, { game: options.game, device: twin.device });
  return twin;
}
`;
}
