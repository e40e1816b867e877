import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { type AddressInfo, createServer, type Server } from "node:net";
import { onTestFinished } from "vitest";
import type { AdmitMqtt, Grant } from "../../broker/access/grant.ts";
import { Readers, startReaderThread } from "../../broker/ingest/readers.ts";
import { Recorder } from "../../broker/ingest/recorder.ts";
import { startBroker } from "../../broker/mqtt/start-broker.ts";
import { Problems } from "../../broker/problems.ts";
import type { Store } from "../../broker/store/store.ts";
import { defaultLimits, type Limits } from "../../shared/protocol/limits.ts";
import { modelStore } from "./model-store.ts";

const ANYONE: Grant = {
  role: "operator",
  name: "anyone",
  owner: "anyone",
  mayPublish: () => true,
  maySubscribe: () => true,
  onRevoked: () => () => {},
};

/** A store in memory whose disk a test can stop. `stopDisk` returns the function that starts it again. */
function stoppableStore(): Store & { stopDisk(): () => void } {
  const model = modelStore();
  let stopped: Promise<void> | undefined;
  const store = {
    ...model,
    backlogBytes: 0,
    get lastId() {
      return model.lastId;
    },
    append: ((message, reading) => {
      if (stopped) store.backlogBytes += message.payload.length;
      return model.append(message, reading);
    }) as Store["append"],
    usage: () => ({ ...model.usage(), state: stopped ? ("diskFull" as const) : ("ok" as const) }),
    committed: (): Promise<void> => stopped ?? model.committed(),
    stopDisk() {
      let start = (): void => {};
      stopped = new Promise((resolve) => {
        start = resolve;
      });
      return () => {
        stopped = undefined;
        store.backlogBytes = 0;
        start();
      };
    },
  };
  return store;
}

async function listen(server: Server): Promise<number> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return (server.address() as AddressInfo).port;
}

interface BrokerSetup {
  admit?: AdmitMqtt;
  limits?: Partial<Limits>;
  /** That of an earlier broker, which has been closed. */
  store?: ReturnType<typeof stoppableStore>;
}

/** The broker alone, in this process, until the test ends. */
export async function brokerInProcess(setup: BrokerSetup = {}) {
  const limits = { ...defaultLimits, ...setup.limits };
  const [store, problems] = [setup.store ?? stoppableStore(), new Problems()];
  const noReaders = new Readers(() => startReaderThread(limits), problems, 1);
  const recorder = new Recorder(store, limits, problems, noReaders);
  const broker = await startBroker({ store, recorder, problems, limits, admit: setup.admit ?? (() => ANYONE) });
  onTestFinished(() => broker.close());
  const mqttPort = await listen(createServer((socket) => broker.accept(socket)));
  const wsPort = await listen(createHttpServer().on("upgrade", broker.upgrade));
  const urls = { mqttUrl: `mqtt://127.0.0.1:${mqttPort}`, wsUrl: `ws://127.0.0.1:${wsPort}/mqtt` };
  return { broker, store, recorder, problems, limits, ...urls };
}
