import type { ReportControlOptions } from "./report/report-types.ts";

/** A schema that can validate and describe itself as JSON Schema (Standard Schema), as zod 4's do. */
export interface Schema<Output = unknown> {
  /** The Standard Schema interface. A library such as zod provides it. */
  readonly "~standard": {
    readonly validate: (value: unknown) => Validation<Output> | Promise<Validation<Output>>;
    readonly jsonSchema: {
      readonly input: (options: {
        target: string;
        libraryOptions?: Record<string, unknown>;
      }) => Record<string, unknown>;
    };
  };
}

type Validation<Output> =
  | { readonly value: Output; readonly issues?: undefined }
  | {
      readonly issues: readonly {
        readonly message: string;
        readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
      }[];
    };

/** A JSON Schema of an object, such as `{ type: "object", properties: { gravity: { type: "number", default: 9.8 } } }`. */
export interface JsonSchema {
  /** Must be "object". */
  readonly type: string;
  /** The schema of each field, by name. */
  readonly properties: object;
}

/** A zod object or another Standard Schema, a JSON Schema, or plain defaults such as `{ gravity: 9.8, god: false }`. */
export type Fields<Given> = Schema<Given> | Given;

type FieldValue<Field> = Field extends JsonSchema
  ? Values<Field>
  : Field extends { readonly default: infer Default }
    ? Default
    : unknown;

/** The values that the game gets. Each field of a JSON Schema has the type of its default. */
export type Values<Given> = Given extends JsonSchema
  ? { -readonly [Key in keyof Given["properties"]]: FieldValue<Given["properties"][Key]> }
  : Given;

/** One command that an operator can send to the game. */
export interface CommandOptions<Args = unknown> {
  /** What the command does, for the dashboard to show. */
  description?: string;
  /** The command's arguments. The dashboard makes a form from them, and they are checked before `run` is called. */
  args?: Fields<Args>;
  /**
   * Runs the command. What it returns or resolves to is sent as the result, and what it throws is sent as the error.
   */
  run: (args: Values<Args>) => unknown;
}

/** The state of the twin's connection to the broker. */
export interface Connection {
  /**
   * `standby` means that a newer tab or process on the same computer has the device id. This one goes on recording, and
   * connects when that one ends.
   */
  state: "connecting" | "online" | "offline" | "standby" | "closed";
  /** The address in use, or the last one tried. */
  url?: string;
  /** Why it is not online. */
  reason?: string;
}

/** The options of `connect`. Only `url` and `game` are required. */
export interface ConnectOptions<Config = Record<string, unknown>, Args = Record<string, unknown>> {
  /**
   * The broker's address: `ws://` or `wss://`, and in Node also `mqtt://` or `mqtts://`. The addresses of a list are
   * tried in turn. Required, unless `playtwin/vite` gives it.
   */
  url?: string | readonly string[];
  /** The game's id: 1 to 64 characters of `A-Z a-z 0-9 _ -`. */
  game: string;
  /** The device's id. By default the host name in Node, and a remembered random id in a browser. */
  device?: string;
  /** The version of the game, such as "1.4.0". The console compares frames and errors by build. */
  build?: string;
  /** What the game runs on, such as "Chrome 140, Android". By default it is read from the browser or from Node. */
  platform?: string;
  /** Groups that this device is in, such as "beta". They choose its config layers. */
  tags?: readonly string[];
  /** The device's token for a shared console. It is sent as the MQTT password, with the device id as user name. */
  token?: string;
  /** The highest QoS to use. The SDK finds by itself what a broker allows. */
  maxQos?: 1 | 2;

  /** The game's settings. Give every field a default. */
  config?: Fields<Config>;
  /**
   * Called just after `connect` returns, with the last good config or the defaults, and then for each new config.
   * Return to report it as applied, or throw to reject it. If you return a promise, the config is pending until that
   * settles. After a rejection it is called again with the config in force, so that you can undo a partial change.
   */
  onConfig?: (config: Values<Config>) => unknown;
  /** What an operator can ask the game to do, by name, such as `{ restart: { run: () => game.restart() } }`. */
  commands?: { [Name in keyof Args]: CommandOptions<Args[Name]> };

  /** Gives whoever tests the game a key, a button or both to report a bug with a note, such as `{ key: "F8" }`. */
  report?: ReportControlOptions;
  /**
   * The dashboard that a report's link opens, such as "https://twin.example". By default it is worked out from `url`,
   * if that is a WebSocket address.
   */
  dashboardUrl?: string;

  /** Called whenever `twin.connection` changes. */
  onConnection?: (connection: Connection) => void;
  /** No call of the SDK throws. Instead this is called, once for each distinct problem. By default `console.warn`. */
  onProblem?: (message: string) => void;

  /** The clock, in milliseconds, from which every `t` is read. By default `performance.now`. */
  now?: () => number;
  /** Measures frame time, heap, long frames and Three.js renderers by itself. On unless `now` is given. */
  autoProfile?: boolean;
  /** With `autoProfile`, sends the names and files of the functions that ran in slow frames. On by default. */
  sampleStacks?: boolean;
  /** Sends uncaught errors, failed resources and lost WebGL contexts as events. On by default. */
  captureErrors?: boolean;
  /** With `captureErrors`, also sends calls of `console.error` and `console.warn` as events. On by default. */
  captureConsole?: boolean;
  /**
   * Keeps unsent messages, the last good config and the ids of commands for the next run. With `false` they stay in
   * memory. In Node a string names the folder; by default it is `PLAYTWIN_SDK_DIR` or `~/.playtwin/sdk`.
   */
  storage?: boolean | string;
  /** How many bytes of unsent messages are kept; 64 MB by default. Past that, the oldest detail is dropped first. */
  maxOutboxBytes?: number;
  /** How often the device tells the console that it is online; 10,000 by default. */
  heartbeatMs?: number;
  /** The longest wait between two attempts to connect; 3,000 by default. */
  reconnectMs?: number;
  /** How much session time one `profile` message spans; 500 by default. */
  profileBatchMs?: number;
  /** The precision of `physics`, in metres, radians and metres a second; 0.001, 0.001 and 0.01 by default. */
  quanta?: { position?: number; angle?: number; velocity?: number };
}
