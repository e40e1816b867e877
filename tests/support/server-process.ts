import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";

/** A server in a process of its own, which ends with this one at the latest. */
export class ServerProcess {
  /** What it has printed since it was last started. */
  output = "";
  readonly #command: string[];
  readonly #options: Pick<SpawnOptions, "cwd" | "env">;
  #child?: ChildProcess;

  constructor(command: string[], options: Pick<SpawnOptions, "cwd" | "env"> = {}) {
    this.#command = command;
    this.#options = options;
  }

  get pid(): number {
    return this.#child?.pid ?? 0;
  }

  /** Resolves to the match, once it has printed something that matches. */
  start(ready: RegExp): Promise<string[]> {
    const [program = "", ...args] = this.#command;
    const child = spawn(program, args, this.#options);
    this.#child = child;
    this.output = "";
    const kill = (): boolean => child.kill("SIGKILL");
    process.once("exit", kill);
    child.once("exit", () => process.off("exit", kill));
    return new Promise((resolve, reject) => {
      const read = (text: Buffer): void => {
        this.output += text;
        const match = ready.exec(this.output);
        if (match) resolve(match);
      };
      child.stdout.on("data", read);
      child.stderr.on("data", read);
      child.once("error", reject);
      child.once("close", () => reject(new Error(`${this.#command.join(" ")} ended while starting:\n${this.output}`)));
    });
  }

  /** Resolves to the exit code. */
  async stop(signal: NodeJS.Signals = "SIGKILL"): Promise<number | null> {
    const child = this.#child;
    if (child && child.exitCode === null && child.signalCode === null) {
      child.kill(signal);
      await once(child, "exit");
    }
    return child?.exitCode ?? null;
  }
}
