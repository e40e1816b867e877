import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";

/** A server in a process of its own, which ends with this one at the latest. */
export class ServerProcess {
  /** What it has printed since it was last started. */
  output = "";
  readonly #command: string[];
  readonly #cwd?: string;
  #child?: ChildProcess;

  constructor(command: string[], cwd?: string) {
    this.#command = command;
    this.#cwd = cwd;
  }

  /** Resolves once it has printed something that matches. */
  start(ready: RegExp): Promise<void> {
    const [program = "", ...args] = this.#command;
    const child = spawn(program, args, { cwd: this.#cwd });
    this.#child = child;
    this.output = "";
    const kill = (): boolean => child.kill("SIGKILL");
    process.once("exit", kill);
    child.once("exit", () => process.off("exit", kill));
    return new Promise((resolve, reject) => {
      const read = (text: Buffer): void => {
        this.output += text;
        if (ready.test(this.output)) resolve();
      };
      child.stdout.on("data", read);
      child.stderr.on("data", read);
      child.once("error", reject);
      child.once("close", () => reject(new Error(`${program} ended while starting:\n${this.output}`)));
    });
  }

  async stop(signal: NodeJS.Signals = "SIGKILL"): Promise<void> {
    const child = this.#child;
    if (!child || child.exitCode !== null || child.signalCode !== null) return;
    child.kill(signal);
    await once(child, "exit");
  }
}
