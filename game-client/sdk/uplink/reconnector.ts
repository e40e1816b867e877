import { messageOf } from "../names.ts";
import type { Connection } from "../options.ts";
import type { Login } from "./login.ts";
import { type Ending, Wire, type WireSetup } from "./wire.ts";

const FIRST_WAIT_MS = 50;
const REFUSED_WAIT_MS = 15_000;
const STANDBY_WAIT_MS = 1000;
const FIRST_TIMEOUT_MS = 5000;
const MAX_TIMEOUT_MS = 20_000;
/**
 * After this many short connections in a row, warn and slow down. MQTT 3.1.1 never tells a client why it was closed.
 */
const SUSPICIOUS_DROPS = 8;
const SHORT_CONNECTION_MS = 10_000;

export interface ReconnectorSetup
  extends Pick<WireSetup, "settings" | "connect" | "now" | "detailMode" | "onMessage" | "onProblem"> {
  claim(force: boolean): Promise<boolean>;
  /** `wire` is given only while messages can be sent. */
  onChange(connection: Connection, wire?: Wire): void;
}

/** Keeps the device connected: tries each address in turn, backs off, and stands by for a newer run. */
export class Reconnector {
  readonly #setup: ReconnectorSetup;
  #wire?: Wire;
  #onlineAt?: number;
  #urlIndex = 0;
  #failures = 0;
  #shortConnections = 0;
  #timer?: ReturnType<typeof setTimeout>;
  #onUnreachable?: () => void;
  #onClosed?: () => void;

  constructor(setup: ReconnectorSetup) {
    this.#setup = setup;
    void this.#attempt(true);
  }

  /**
   * Call this when closing. It retries at once, even in standby, and calls back when every address has failed twice
   * more.
   */
  hurry(onUnreachable: () => void): void {
    this.#onUnreachable = onUnreachable;
    this.#failures = 0;
    if (this.#timer) this.#retryIn(0);
  }

  close(timeoutMs: number): Promise<void> {
    clearTimeout(this.#timer);
    return new Promise((resolve) => {
      this.#onClosed = resolve;
      if (!this.#wire) resolve();
      else if (this.#onlineAt === undefined) this.#wire.end("closed");
      else this.#wire.leave(timeoutMs);
    });
  }

  /** The newest run on a machine takes the device id, as after a reload. The others wait for it to end. */
  async #attempt(isNewRun = false): Promise<void> {
    const { settings, claim, onChange, onProblem } = this.#setup;
    const claimed = await claim(isNewRun);
    if (this.#onClosed) return;
    if (!claimed && !this.#onUnreachable) {
      const reason = `A newer tab or process runs as device "${settings.device}"; give each its own device id.`;
      onProblem(`${reason} This one records, and sends when that one has ended.`);
      onChange({ state: "standby", reason });
      this.#retryIn(STANDBY_WAIT_MS);
      return;
    }
    // Each attempt asks for everything again, since the broker may have changed. A run without the device id asks only
    // for QoS 1: it subscribes to nothing, and so would not learn that the broker lacks QoS 2.
    this.#open({ version: 5, maxQos: claimed ? settings.maxQos : 1, retainsWill: true, hearsDetail: true }, claimed);
  }

  #open(login: Login, claimed: boolean): void {
    const { settings, onChange, onProblem } = this.#setup;
    const url = settings.url[this.#urlIndex] ?? "";
    try {
      this.#wire = new Wire({
        ...this.#setup,
        url,
        login,
        courier: !claimed,
        timeoutMs: Math.min(MAX_TIMEOUT_MS, FIRST_TIMEOUT_MS * (1 + this.#rounds)),
        onOnline: () => {
          this.#failures = 0;
          this.#onlineAt = performance.now();
          onChange(claimed ? { state: "online", url } : { state: "standby", url }, this.#wire);
        },
        onEnd: (ending) =>
          ending.lesser && !this.#onClosed ? this.#open(ending.lesser, claimed) : this.#ended(url, ending),
      });
    } catch (error) {
      onProblem(`No connection can be opened (${messageOf(error)}).`);
      this.#ended(url, { reason: messageOf(error) });
    }
  }

  /** How many times every address has failed. */
  get #rounds(): number {
    return Math.floor(this.#failures / this.#setup.settings.url.length);
  }

  #ended(url: string, { reason, refusal }: Ending): void {
    const refused = refusal === "denied";
    const { settings, onChange, onProblem } = this.#setup;
    const onlineAt = this.#onlineAt;
    this.#wire = undefined;
    this.#onlineAt = undefined;
    if (this.#onClosed) {
      this.#onClosed();
      return;
    }
    if (onlineAt === undefined) {
      this.#failures++;
      this.#urlIndex = (this.#urlIndex + 1) % settings.url.length;
    } else {
      this.#shortConnections = performance.now() - onlineAt < SHORT_CONNECTION_MS ? this.#shortConnections + 1 : 0;
    }
    if (refusal)
      onProblem(`The broker refused device "${settings.device}" (${reason})${refused ? "; check its token" : ""}.`);
    // Unlike an outage, this will not pass by itself. Only Node gives this reason; a browser prints it and hides it.
    if (/certificate/i.test(reason)) {
      onProblem(`The broker's certificate is not trusted (${reason}); name a private one in NODE_EXTRA_CA_CERTS.`);
    }
    if (this.#shortConnections === SUSPICIOUS_DROPS && !refusal) {
      onProblem(
        `The connection of "${settings.device}" keeps ending soon after it opens (${reason}). If the broker ends it, the console's problems or the broker's log say why.`,
      );
    }
    onChange({ state: "offline", url, reason });
    if (refused || this.#rounds >= 2) this.#onUnreachable?.();

    const roundIsOver = this.#failures % settings.url.length === 0;
    const backoffMs = FIRST_WAIT_MS * (2 ** this.#rounds + Math.max(0, this.#shortConnections - SUSPICIOUS_DROPS));
    const waitMs = refused ? REFUSED_WAIT_MS : Math.min(settings.reconnectMs, backoffMs);
    // The wait is random, so that a fleet does not come back all at once.
    this.#retryIn(roundIsOver ? waitMs * (0.5 + Math.random() / 2) : 0);
  }

  #retryIn(waitMs: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.#timer = undefined;
      void this.#attempt();
    }, waitMs);
  }
}
