import { EventEmitter } from "node:events";
import type { Logger } from "pino";
import type { Limits } from "../shared/protocol/limits.ts";
import { Access } from "./access/access.ts";
import { Tokens } from "./access/tokens.ts";
import { LEAST_JUMP_MS } from "./clock.ts";
import type { Core, News } from "./feature.ts";
import { Devices } from "./fleet/devices.ts";
import { changeAnnouncer, startFeed } from "./ingest/feed.ts";
import { Readers, startReaderThread } from "./ingest/readers.ts";
import { Recorder } from "./ingest/recorder.ts";
import { problemLogger } from "./log.ts";
import type { Broker } from "./mqtt/broker.ts";
import { startBroker } from "./mqtt/start-broker.ts";
import type { UpstreamOptions } from "./mqtt/upstream.ts";
import { Problems } from "./problems.ts";
import { Tables } from "./query/tables.ts";
import { noteJump } from "./recordings/clock-jumps.ts";
import { SourceMaps } from "./source-maps/source-maps.ts";
import { openStore } from "./store/open-store.ts";

export interface CoreOptions {
  dataDir: string;
  limits: Limits;
  /** Whether every client needs a token. */
  shared: boolean;
  /** Such as `/tools/twin`, or empty. */
  basePath: string;
  log: Logger;
  upstream?: UpstreamOptions;
  commitDelayMs?: number;
}

/** Registers a step of the console's stop. The steps run in reverse. */
export type OnStop = (stop: () => Promise<void> | void) => void;

/** Starts the path that every message takes: broker, recorder, store, devices and feed. */
export async function startCore(
  options: CoreOptions,
  onStop: OnStop,
): Promise<{ core: Core; access: Access; tokens: Tokens }> {
  const { dataDir, limits, log, commitDelayMs } = options;
  let broker: Broker | undefined;
  const changed = changeAnnouncer((topic, payload) => broker?.announce(topic, payload));
  const logProblem = problemLogger(log);
  const problems = new Problems((problem) => {
    logProblem(problem);
    changed("problems");
  });

  const store = await openStore({ dataDir, limits, problems, commitDelayMs });
  onStop(() => store.close());
  const sourceMaps = await SourceMaps.load({ store, problems, log });
  onStop(() => sourceMaps.close());
  const tables = new Tables({ store, limits, problems, log, sourceMaps }, dataDir);
  onStop(() => tables.close());
  const tokens = await Tokens.load(store);
  const access = new Access(tokens, options.shared);

  const readers = new Readers(() => startReaderThread(limits), problems);
  const recorder = new Recorder(store, limits, problems, readers);
  recorder.clock.onJump((byMs) => {
    noteJump(store, byMs);
    // A little earlier than now, so that it is also before the messages that are about to be stored.
    if (byMs < 0) store.noteSetback(recorder.clock.now() - LEAST_JUMP_MS);
  });
  const devices = await Devices.load(store, recorder, Boolean(options.upstream));
  recorder.onRecord((recorded) => devices.take(recorded));
  recorder.beforeStamping = (paths) => devices.recall(paths);
  tables.runningSessions = () => devices.runningSessions();
  onStop(() => devices.close());

  const core: Core = {
    store,
    tables,
    sourceMaps,
    recorder,
    broker: await startBroker({
      store,
      recorder,
      problems,
      limits,
      devices,
      admit: (login) => access.admitMqtt(login),
    }),
    devices,
    problems,
    limits,
    log,
    basePath: options.basePath,
    dataDir,
    news: new EventEmitter<News>(),
    changed,
  };
  broker = core.broker;
  devices.on("returned", (device) => core.broker.unshelve(device));
  onStop(() => {
    broker = undefined;
    return core.broker.close();
  });
  // They stop before the broker, so that its last acknowledgements do not wait for them.
  onStop(() => readers.close());
  startFeed(recorder, store, core.broker);

  if (options.upstream) {
    const { startUpstream } = await import("./mqtt/upstream.ts");
    const upstream = await startUpstream(options.upstream, core);
    onStop(() => upstream.close());
    upstream.onChange((state) => {
      log.info(state, "upstream link changed");
      changed("console");
    });
    core.upstream = upstream;
  }
  return { core, access, tokens };
}
