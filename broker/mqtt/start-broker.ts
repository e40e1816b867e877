import type { Limits } from "../../shared/protocol/limits.ts";
import type { AdmitMqtt } from "../access/grant.ts";
import type { Recorder } from "../ingest/recorder.ts";
import type { Problems } from "../problems.ts";
import type { Store } from "../store/store.ts";
import type { Broker } from "./broker.ts";

export interface BrokerOptions {
  store: Store;
  recorder: Recorder;
  problems: Problems;
  limits: Limits;
  admit: AdmitMqtt;
}

export async function startBroker(_options: BrokerOptions): Promise<Broker> {
  throw new Error("The broker is not built yet.");
}
