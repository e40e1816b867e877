// The entry `playtwin/vite`. It uses only what Vite has had since version 3.
import type { Plugin, PreviewServer, ResolvedConfig, UserConfig, ViteDevServer } from "vite";
import { devicePath, isId } from "../../shared/protocol/topics.ts";
import { buildIdOf } from "./build-id.ts";
import { type DevelopmentConsole, developmentConsole } from "./development-console.ts";
import type { PlaytwinOptions } from "./options.ts";
import { RELAY_PATH, relayTo } from "./relay.ts";
import { type Development, sdkModule, TWIN_EVENT } from "./sdk-module.ts";
import { BuildMaps } from "./source-maps.ts";

export type { PlaytwinOptions };

const SDK = "playtwin/sdk";
const PLUGIN = "playtwin/vite";
/** What a page gets in their place. Some games import their Vite config, to read its `base`. */
const STAND_INS = new Map([
  [SDK, "\0playtwin-sdk"],
  [PLUGIN, "\0playtwin-vite"],
]);
const POLICY = { header: "document-policy", value: "js-profiling" };

function allowProfiling({ middlewares }: Pick<PreviewServer, "middlewares">): void {
  middlewares.use((_request, response, next) => {
    response.setHeader(POLICY.header, POLICY.value);
    next();
  });
}

/** Vite sets a project's own headers last, so a policy among them must allow profiling too. */
function extendOwnPolicy({ server, preview }: UserConfig): void {
  for (const headers of [server?.headers ?? {}, preview?.headers ?? {}]) {
    for (const [name, value] of Object.entries(headers)) {
      if (name.toLowerCase() === POLICY.header && !`${value}`.includes(POLICY.value))
        headers[name] = `${value}, ${POLICY.value}`;
    }
  }
}

/** Prints the console's address under Vite's own, and each twin's as its page connects. */
function printLinks({ config: { logger }, httpServer, ws }: ViteDevServer, found: DevelopmentConsole): void {
  const { address, status, problem } = found;
  const print = (): void =>
    problem ? logger.warn(`  ➜  Playtwin: ${problem}`) : logger.info(`  ➜  Playtwin: ${address} (${status})`);
  if (httpServer) httpServer.once("listening", () => setTimeout(print));
  else print();
  const printed = new Set<string>();
  ws.on(TWIN_EVENT, (twin?: { game?: unknown; device?: unknown }) => {
    const { game, device } = twin ?? {};
    if (problem || typeof game !== "string" || typeof device !== "string" || !isId(game) || !isId(device)) return;
    const link = `${address.href.replace(/\/$/, "")}/devices/${devicePath({ game, device })}`;
    if (!printed.has(link)) logger.info(`  ➜  Twin:    ${link}`);
    printed.add(link);
  });
}

/** In development it starts or finds a console and connects the game to it. A build gets its id, and sends its source maps. */
export function playtwin(options: PlaytwinOptions = {}): Plugin {
  let config: ResolvedConfig;
  let development: Development | undefined;
  /** One for each server that has not closed. A config given in code keeps this plug-in through a restart. */
  const releases: (() => Promise<void>)[] = [];
  const maps = options.sourceMaps && new BuildMaps(options);
  /** Outside git it holds the time, so the game and its maps must share one reading of it. */
  let build: string | undefined;
  const buildId = (): string => (build ??= options.build ?? buildIdOf(config.root, config.command === "serve"));

  return {
    name: "playtwin",
    enforce: "pre",
    resolveId: (id, _importer, how) => (how?.ssr ? undefined : STAND_INS.get(id)),
    load(id) {
      if (id === STAND_INS.get(PLUGIN)) return "export const playtwin = () => ({}); export default playtwin;";
      if (id !== STAND_INS.get(SDK)) return undefined;
      return sdkModule(buildId(), config.command === "serve" ? development : undefined);
    },
    // Vitest reads the same config, and its tests need no console.
    apply: () => !process.env.VITEST,
    config(own) {
      extendOwnPolicy(own);
      const server = { watch: { ignored: ["**/.playtwin/**"] } };
      return { optimizeDeps: { exclude: [SDK, PLUGIN] }, server, ...maps?.configure(own) };
    },
    configResolved(resolved) {
      config = resolved;
    },
    buildStart() {
      build = undefined;
    },
    ...(maps && {
      // After Vite's own plug-ins, which still change the scripts and their maps.
      generateBundle: { order: "post", handler: (_output, bundle) => maps.take(bundle) },
      writeBundle: () => maps.send(config, buildId()),
    }),
    configurePreviewServer: allowProfiling,
    async configureServer(server) {
      allowProfiling(server);
      const { httpServer } = server;
      const found = await developmentConsole(options, config.root, (text) => config.logger.warn(`Playtwin: ${text}`));
      releases.push(found.release);
      const relayed = found.isLocal && httpServer;
      if (relayed) httpServer.on("upgrade", relayTo(found.address));
      const url = `${found.address.href.replace(/^http/, "ws").replace(/\/$/, "")}/mqtt`;
      const dashboardUrl = found.address.origin + found.address.pathname;
      development = { endpoint: relayed ? { relayPath: RELAY_PATH } : { url }, dashboardUrl, token: found.token };
      printLinks(server, found);
    },
    // A development server calls this once as it closes, and waits for it.
    buildEnd: () => releases.shift()?.(),
  };
}

/** @alias */
export default playtwin;
