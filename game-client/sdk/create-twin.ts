import { checkOptions } from "./check-options.ts";
import { runCommand, toManifest } from "./commands.ts";
import { ConfigKeeper } from "./config-keeper.ts";
import { watchConsole } from "./console-watch.ts";
import { drawCalls } from "./debug/draw-calls.ts";
import { DrawRecorder } from "./debug/draw-recorder.ts";
import { WatchRecorder } from "./debug/watch-recorder.ts";
import { ErrorEvents } from "./error-events.ts";
import { GameChannel } from "./game-channel.ts";
import { PIXEL_SPACE } from "./mirrors/flat/pixel-space.ts";
import type { MirrorCode } from "./mirrors/mirror-host.ts";
import { Mirrors } from "./mirrors/mirrors.ts";
import { messageOf, newSessionId, toName } from "./names.ts";
import type { Connection, ConnectOptions, Values } from "./options.ts";
import type { GivenSettings, UplinkNotice } from "./orders.ts";
import { createProfiler } from "./profiler/create-profiler.ts";
import { FrameRecorder } from "./profiler/frame-recorder.ts";
import { Phases } from "./profiler/phases.ts";
import { Reporter } from "./report/reporter.ts";
import type { Runtime } from "./runtime.ts";
import { StepRecorder } from "./step-recorder.ts";
import { isError, toJson } from "./to-json.ts";
import type { Losses, Twin } from "./twin.ts";
import { withoutQueries } from "./without-queries.ts";

const STORAGE_BLOCKED = "This page may not use storage, so unsent messages and the last config end with it.";

function settingsOf(options: Omit<GivenSettings, "session" | "device"> & { device?: string }, runtime: Runtime) {
  const { url, game, build, tags, token, maxQos, quanta, maxOutboxBytes, heartbeatMs, reconnectMs } = options;
  const storage = runtime.storageBlocked?.() ? false : options.storage;
  const passed = { url, game, build, tags, token, maxQos, storage, quanta, maxOutboxBytes, heartbeatMs, reconnectMs };
  const device = options.device ?? runtime.defaultDevice();
  return { ...passed, device, session: newSessionId(), platform: options.platform ?? runtime.platform() };
}

export function createTwin<Config, Args>(
  given: ConnectOptions<Config, Args>,
  runtime: Runtime,
  mirrorCode: MirrorCode,
): Twin<Values<Config>> {
  const { options, commands, fault, unknown } = checkOptions(given);
  const { now, autoProfile = !now, sampleStacks = true, captureErrors = true, profileBatchMs = 500 } = options;
  const settings = settingsOf(options, runtime);
  const channel = new GameChannel(now, options.onProblem);
  if (unknown) channel.problem(unknown);
  if (settings.storage !== options.storage) channel.problem(STORAGE_BLOCKED);
  const memory = settings.storage === false ? undefined : runtime.configMemory(settings);
  const config = new ConfigKeeper(options, channel, memory);
  const steps = new StepRecorder(channel);
  const watched = new WatchRecorder(channel);
  const drawing = new DrawRecorder(channel, Boolean(now));
  const frames = new FrameRecorder(channel, profileBatchMs);
  const phases = autoProfile ? new Phases(frames, channel.clock) : undefined;
  const mirrors = new Mirrors({ channel, steps, phases }, mirrorCode);
  const heapBytes = autoProfile ? runtime.heapBytes : undefined;
  const stacks = autoProfile && sampleStacks ? runtime.stacks : undefined;
  const [{ flowStorage }, { clock }] = [runtime, channel];
  const { profiler, measure } = createProfiler({ frames, channel, clock, heapBytes, flowStorage, stacks });
  const reporter = new Reporter({ channel, settings, options, save, controls: runtime.reportControls });

  let connection: Connection = { state: "connecting" };
  let lost: Losses = {};
  let markClosed = (): void => {};
  const closed = new Promise<void>((resolve) => {
    markClosed = resolve;
  });
  const flushes = new Map<number, () => void>();
  let flushCount = 0;
  let hasScene = false;

  const sendJson = (
    kind: "manifest" | "board" | "scene" | "event",
    payload: object,
    tidy?: (text: string) => string,
  ): boolean => channel.send({ type: "json", kind, t: channel.now(), json: toJson(payload, channel, tidy) });
  const sendFault = channel.guard("The capture of errors", (name: string, data: object, level: string) =>
    sendJson("event", { name, level, data }, withoutQueries),
  );
  const faults = captureErrors ? new ErrorEvents(channel, sendFault, save) : undefined;

  function sendBatches(): void {
    steps.flush();
    watched.flush();
    drawing.flush();
  }

  function drain(): void {
    sendBatches();
    frames.drain(channel.now());
  }

  /** Hands over everything recorded so far, and has it stored, for when the game may be about to end. */
  function save(): void {
    sendBatches();
    frames.flush();
    channel.send({ type: "save", t: channel.now() });
  }

  function stop(): void {
    channel.recording = false;
    stopWatching();
    stopListening?.();
    mirrors.stop();
    reporter.stop();
    frames.setHidden(channel.now(), true);
    drain();
  }

  function flush(): Promise<void> {
    if (!channel.recording) return closed;
    sendBatches();
    frames.flush();
    return new Promise((resolve) => {
      flushes.set(++flushCount, resolve);
      channel.send({ type: "flush", t: channel.now(), id: flushCount });
    });
  }

  function close(timeoutMs: number): void {
    drain();
    channel.send({ type: "close", t: channel.now(), timeoutMs });
    stop();
  }

  function onNotice(notice: UplinkNotice): void {
    if (notice.type === "problem") channel.problem(notice.message);
    else if (notice.type === "lost") lost = notice.lost;
    else if (notice.type === "failed") {
      channel.problem(`It cannot start: ${notice.reason}.`);
      onNotice({ type: "connection", connection: { state: "closed", reason: notice.reason } });
    } else if (notice.type === "flushed") {
      flushes.get(notice.id)?.();
      flushes.delete(notice.id);
    } else if (notice.type === "connection") {
      connection = notice.connection;
      mirrors.screen.hear(connection);
      reporter.hear(connection);
      // Changes made during an outage arrive late as backlog, so send the current values for the live view now.
      if (connection.state === "online" && channel.recording) watched.repeat();
      if (connection.state === "closed") {
        stop();
        channel.post = undefined;
        markClosed();
        for (const resolve of flushes.values()) resolve();
      }
      options.onConnection?.(connection);
    } else if (!channel.recording) return;
    else if (notice.type === "config") config.receive(notice.config, notice.retained);
    else if (notice.type === "unreadable-config") config.refuse(notice.error);
    else if (notice.type === "command") void runCommand(notice.command, commands, channel);
    else mirrors.hear(notice);
  }

  const twin: Twin<Values<Config>> = {
    device: settings.device,
    session: settings.session,
    get config() {
      return config.values;
    },
    get connection() {
      return connection;
    },
    get lost() {
      return lost;
    },
    profiler,
    now: () => channel.now(),
    board: channel.guard("board()", (board) => sendJson("board", { ...board })),
    scene: channel.guard("scene()", (scene) => {
      hasScene = true;
      sendJson("scene", { ...scene });
    }),
    physics: channel.guard("physics()", (step) => steps.record(step)),
    event: channel.guard("event()", (name, data, level) => {
      if (level === "error") faults?.told(isError(data) ? data : Object(data).error);
      sendJson("event", { name: toName(name), level, data });
    }),
    watch: channel.guard("watch()", (values) => watched.record(values)),
    report: (report) => reporter.send(() => (typeof report === "object" ? report?.note : report)),
    draw: drawCalls(drawing, channel),
    mirrorThree(scene, how) {
      if (!hasScene) twin.scene({});
      return mirrors.three(scene, how);
    },
    mirrorRapier: (world, how) => mirrors.rapier(twin, world, how),
    mirrorPhaser(game, how) {
      if (!hasScene) twin.scene(PIXEL_SPACE);
      return mirrors.run("mirrorPhaser()", mirrorCode.phaser, game, how);
    },
    mirrorPixi(app, how) {
      if (!hasScene) twin.scene(PIXEL_SPACE);
      return mirrors.run("mirrorPixi()", mirrorCode.pixi, app, how);
    },
    mirrorMatter(engine, how) {
      hasScene = true;
      return mirrors.run("mirrorMatter()", mirrorCode.matter, engine, how);
    },
    mirrorCanvas: (canvas, how) => mirrors.screen.start(canvas, how),
    flush: () => mirrors.settle()?.then(flush) ?? flush(),
    close(how) {
      const timeoutMs = how?.timeoutMs ?? 5000;
      const settled = mirrors.settle();
      if (!settled) close(timeoutMs);
      else {
        const timer = setTimeout(close, timeoutMs, timeoutMs);
        void settled.then(() => close(timeoutMs)).then(() => clearTimeout(timer));
      }
      return closed;
    },
  };

  const stopListening = faults && options.captureConsole !== false ? watchConsole(faults.logged) : undefined;
  const stopWatching = runtime.watch({
    faults,
    measure: autoProfile ? measure : undefined,
    hidden(isHidden) {
      frames.setHidden(channel.now(), isHidden);
      // A hidden page's timers slow down, and the browser may discard it without another event.
      if (isHidden) save();
    },
    leaving() {
      drain();
      save();
    },
  });

  try {
    if (fault) throw new Error(fault);
    channel.post = runtime.startUplink(settings, { now: twin.now, simulated: Boolean(now) }, onNotice);
  } catch (error) {
    queueMicrotask(() => onNotice({ type: "failed", reason: messageOf(error) }));
  }
  channel.guard("The manifest", () => {
    const { build, platform, tags } = settings;
    const run = { build, platform, tags, startedAt: Date.now() };
    sendJson("manifest", { ...toManifest(options.config, commands, Boolean(memory)), run });
  })();
  config.start();
  return twin;
}
