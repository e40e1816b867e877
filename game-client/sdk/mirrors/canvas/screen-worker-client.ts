import type { EncodedPicture, FromScreenWorker, ScreenSettings, Shot, ToScreenWorker } from "./screen-messages.ts";

/** The bundled `screen.worker.ts`, which the build puts here. */
declare const SCREEN_WORKER_SOURCE: string;

export type Taken = Extract<FromScreenWorker, { type: "taken" }>;

interface Listeners {
  picture(picture: EncodedPicture, t: number): void;
  fail(why: string): void;
}

/** The game thread's end of the worker that encodes pictures. Answers come in the order of the requests. */
export class ScreenWorkerClient {
  readonly #url = URL.createObjectURL(new Blob([SCREEN_WORKER_SOURCE], { type: "text/javascript" }));
  readonly #worker = new Worker(this.#url, { name: "playtwin screen" });
  /** The requests that await an answer. Undefined once the worker is closed. */
  #waiting?: ((answer?: Taken) => void)[] = [];

  constructor(settings: ScreenSettings, { picture, fail }: Listeners) {
    this.#worker.onmessage = ({ data }: MessageEvent<FromScreenWorker[]>) => {
      for (const message of data) {
        if (message.type === "picture") picture(message.picture, message.t);
        else if (message.type === "failed") fail(`they cannot be encoded (${message.reason})`);
        else this.#waiting?.shift()?.(message.type === "taken" ? message : undefined);
      }
    };
    this.#worker.onerror = (event) => {
      // Otherwise the error would reach the page, and look like an uncaught error of the game's.
      event.preventDefault();
      fail(event.message ?? "the page's content security policy must allow worker-src blob:");
    };
    this.#post({ type: "start", settings });
  }

  encode(shot: Shot): Promise<Taken | undefined> {
    const { image } = shot;
    return this.#ask({ type: "shot", ...shot }, image instanceof ImageBitmap ? image : image.pixels.buffer);
  }

  repeat(t: number): void {
    this.#post({ type: "repeat", t });
  }

  settle(): Promise<unknown> {
    return this.#ask({ type: "settle" });
  }

  close(): void {
    this.#worker.terminate();
    URL.revokeObjectURL(this.#url);
    for (const resolve of this.#waiting ?? []) resolve();
    this.#waiting = undefined;
  }

  #post(message: ToScreenWorker, ...transfer: Transferable[]): void {
    this.#worker.postMessage(message, transfer);
  }

  #ask(message: ToScreenWorker, ...transfer: Transferable[]): Promise<Taken | undefined> {
    return new Promise((resolve) => {
      if (!this.#waiting) return resolve(undefined);
      this.#post(message, ...transfer);
      this.#waiting.push(resolve);
    });
  }
}
