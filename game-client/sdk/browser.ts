import { browserRuntime } from "./browser/browser-runtime.ts";
import { createTwin } from "./create-twin.ts";
import type * as sdk from "./index.ts";

export const connect: typeof sdk.connect = (options) => createTwin(options, browserRuntime);
