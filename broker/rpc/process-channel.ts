import type { EventEmitter } from "node:events";
import { Callee, type FunctionsFor } from "./callee.ts";
import { Caller } from "./caller.ts";
import type { Answer, Functions, Question } from "./protocol.ts";

/** Either end of a child process's channel. */
interface Peer extends Pick<EventEmitter, "on"> {
  send?(packet: Question | Answer, sent: (error: Error | null) => void): unknown;
}

/** Enough for both processes to work at once, and so few that neither piles parts up. */
const PARTS_AHEAD = 3;

/** Lets two processes call each other. When the peer goes, its work here stops and calls to it reject with `gone`. */
export function connectProcess<Own extends Functions<Own>, Theirs extends Functions<Theirs>>(
  peer: Peer,
  own: FunctionsFor<Own>,
  gone: Error,
): Caller<Theirs> {
  const send = (packet: Question | Answer): void => void peer.send?.(packet, (error) => error && close());
  const caller = new Caller<Theirs>({ send, partsAhead: PARTS_AHEAD });
  const callee = new Callee(own);
  function close(): void {
    caller.close(gone);
    callee.close();
  }
  peer.on("disconnect", close);
  peer.on("message", (packet: Question | Answer) => {
    if (packet.type === "answer") caller.take(packet);
    else callee.answer(packet, send);
  });
  return caller;
}

/** For a background process: answers the console, and ends with it, even if the console is killed. */
export function serveConsole<Own extends Functions<Own>, Theirs extends Functions<Theirs>>(
  own: FunctionsFor<Own>,
  exit: () => void = () => process.exit(),
): Caller<Theirs> {
  process.on("disconnect", exit);
  return connectProcess(process, own, new Error("The console has ended."));
}
