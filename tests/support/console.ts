import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { type Api, createApi } from "../../shared/api/client.ts";

export const CLI = fileURLToPath(new URL("../../dist/node/playtwin.js", import.meta.url));

export const scratchDir = (): string => mkdtempSync(join(tmpdir(), "playtwin-"));

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await new Promise((resolve) => server.close(resolve));
  return port;
}

export interface CliResult {
  code: number;
  stdout: string;
  stderr: string;
}

export const runCli = (args: string[], env: Record<string, string> = {}): Promise<CliResult> =>
  new Promise((resolve) => {
    const options = { env: { ...process.env, ...env }, maxBuffer: 256 * 1024 * 1024 };
    execFile(process.execPath, [CLI, ...args], options, (error, stdout, stderr) =>
      resolve({ code: error ? Number(error.code ?? 1) : 0, stdout, stderr }),
    );
  });

export interface ConsoleSetup {
  command?: "serve" | "demo";
  args?: string[];
  env?: Record<string, string>;
  /** Flags for Node itself, such as --cpu-prof. */
  nodeArgs?: string[];
  /** By default a new folder, which `close` removes. */
  dataDir?: string;
  /** The operator's token. It is set on the console and used by `api` and `cli`. */
  token?: string;
}

/** The built console in a process of its own, on free loopback ports that it keeps through restarts. */
export class TestConsole {
  readonly dataDir: string;
  url = "";
  wsUrl = "";
  mqttUrl = "";
  port = 0;
  mqttPort = 0;
  /** All that it has printed. */
  output = "";
  readonly #setup: ConsoleSetup;
  #child?: ChildProcess;

  constructor(setup: ConsoleSetup) {
    this.#setup = setup;
    this.dataDir = setup.dataDir ?? scratchDir();
  }

  get pid(): number {
    return this.#child?.pid ?? 0;
  }

  get api(): Api {
    return createApi({ server: this.url, token: this.#setup.token, fetch });
  }

  /** Runs a CLI command against this console. */
  cli(...args: string[]): Promise<CliResult> {
    return runCli(args, { PLAYTWIN_SERVER: this.url, ...this.#tokenEnv() });
  }

  async start(): Promise<this> {
    const { command = "serve", args = [], env, nodeArgs = [] } = this.#setup;
    const flags = ["--port", `${this.port}`, "--mqtt-port", `${this.mqttPort}`, "--data", this.dataDir, ...args];
    const child = spawn(process.execPath, [...nodeArgs, CLI, command, ...flags], {
      env: { ...process.env, ...this.#tokenEnv(), ...env },
    });
    this.#child = child;
    const kill = (): boolean => child.kill("SIGKILL");
    process.once("exit", kill);
    child.once("exit", () => process.off("exit", kill));
    const printedBefore = this.output.length;
    await new Promise<void>((resolve, reject) => {
      const read = (text: Buffer): void => {
        this.output += text;
        const [, url, mqttUrl] = /Dashboard +(\S+?)\/\s.*?MQTT +(\S+)\s/s.exec(this.output.slice(printedBefore)) ?? [];
        if (!url || !mqttUrl) return;
        Object.assign(this, { url, mqttUrl, wsUrl: `${url.replace("http", "ws")}/mqtt` });
        Object.assign(this, { port: Number(new URL(url).port), mqttPort: Number(new URL(mqttUrl).port) });
        resolve();
      };
      child.stdout.on("data", read);
      child.stderr.on("data", read);
      child.once("close", () => reject(new Error(`The console ended while starting:\n${this.output}`)));
    });
    return this;
  }

  /** Resolves to the exit code. */
  async stop(signal: NodeJS.Signals = "SIGTERM"): Promise<number | null> {
    const child = this.#child;
    if (child && child.exitCode === null && child.signalCode === null) {
      child.kill(signal);
      await once(child, "exit");
    }
    return child?.exitCode ?? null;
  }

  async restart(signal?: NodeJS.Signals): Promise<void> {
    await this.stop(signal);
    await this.start();
  }

  async close(): Promise<void> {
    await this.stop("SIGKILL");
    if (!this.#setup.dataDir) rmSync(this.dataDir, { recursive: true, force: true });
  }

  #tokenEnv(): Record<string, string> {
    return this.#setup.token ? { PLAYTWIN_TOKEN: this.#setup.token } : {};
  }
}

export const startConsole = (setup: ConsoleSetup = {}): Promise<TestConsole> => new TestConsole(setup).start();
