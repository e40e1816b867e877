import { messageOf } from "../../names.ts";
import { ImageCodec } from "./image-codec.ts";
import { PictureStream } from "./picture-stream.ts";
import type { FromScreenWorker, ScreenSettings, ToScreenWorker } from "./screen-messages.ts";
import { ShotPainter } from "./shot-painter.ts";
import { VideoCodec } from "./video-codec.ts";

/** If the next shot is this much overdue and nothing has changed, the picture is sent again, sharp. */
const STILL_MS = 300;

/** Waking the game's thread is much of what a picture costs it, so the messages of one turn are posted together. */
const told: FromScreenWorker[] = [];
const tell = (message: FromScreenWorker): void => void told.push(message);

let handle: (message: ToScreenWorker) => Promise<void> = async (message) => {
  if (message.type === "start") handle = await start(message.settings);
};
let turn = Promise.resolve();

function inTurn(action: () => Promise<void>): void {
  turn = turn
    .then(action)
    .catch((error) => tell({ type: "failed", reason: messageOf(error) }))
    .then(() => (told.length > 0 ? postMessage(told.splice(0)) : undefined));
}

async function start({ fps, maxSide, maxBytesPerSecond }: ScreenSettings): Promise<typeof handle> {
  const painter = new ShotPainter(maxSide);
  const stream = new PictureStream(
    (await VideoCodec.open()) ?? (await ImageCodec.open()),
    maxBytesPerSecond,
    (picture, t) => tell({ type: "picture", t, picture }),
    () => performance.now(),
  );
  let stillTimer: ReturnType<typeof setTimeout> | undefined;
  let changes = 0;
  function changed(): void {
    const change = ++changes;
    // A shot that was being encoded when the timer fired may have changed the picture, so check again.
    const sharpen = async (): Promise<void> => (change === changes ? stream.sharpen() : undefined);
    clearTimeout(stillTimer);
    stillTimer = setTimeout(inTurn, Math.max(stream.restMs, 1000 / fps) + STILL_MS, sharpen);
  }
  return async (message) => {
    if (message.type === "repeat") await stream.repeat(message.t);
    else if (message.type === "settle") await stream.sharpen().then(() => tell({ type: "settled" }));
    else if (message.type === "shot") {
      const pixels = await painter.paint(message);
      if (pixels && (await stream.add(pixels, message.t))) changed();
      tell({ type: "taken", restMs: stream.restMs, wasDrawn: pixels !== undefined });
    }
  };
}

addEventListener("message", ({ data }: MessageEvent<ToScreenWorker>) => inTurn(() => handle(data)));
