import { createHash } from "node:crypto";
import type { StackFrame } from "../../shared/api/errors.ts";
import type { GameEvent } from "../../shared/kinds/event.ts";
import { isJsonObject, type JsonObject } from "../../shared/protocol/fields.ts";
import { readStack, type Stack } from "./stack.ts";
import { withoutIds } from "./without-ids.ts";

// A change to these rules changes the groups' ids. Raise VERSION in ../query/database/schema.ts with it.

/** Enough to tell the callers of a shared `assert` apart, and few enough that every browser reports them. */
const KEY_FRAMES = 3;
const MAX_MESSAGE_CHARS = 1000;
const MAX_TITLE_CHARS = 200;
/** A minifier's names have up to three letters, on lines longer than people write. */
const MINIFIED_COLUMN = 200;
const BUNDLE_HASH = /[.-][\w-]{8}(?=\.\w+$)|[.-][0-9a-f]{6,}(?=\.)/;
/** Some browsers go on with what awaited or scheduled the code, as in `async start` or `setTimeout handler*start`. */
const SCHEDULER = /^async |\*/;
/** The events whose message says all that their name would. */
const SPOKEN_FOR = ["uncaught-error", "error", "console-error", "resource-failed", "webgl-context-lost"];

export interface Grouping {
  id: string;
  title: string;
  place?: string;
  /** The same for errors that any source map would put in one group. Absent if no map could change their group. */
  variant?: number;
}

const firstText = (...values: unknown[]): string | undefined =>
  values.find((value): value is string => typeof value === "string" && value.trim() !== "");

/** What an event's `data` says of an error: it is one, has one as `error`, or is a message. */
export function errorIn(data: unknown): { type?: string; message?: string; stack: Stack; fingerprint?: unknown } {
  const outer: JsonObject = isJsonObject(data) ? data : { message: data };
  const fields = isJsonObject(outer.error) && !outer.stack ? { ...outer, ...outer.error } : outer;
  const message = firstText(fields.message, fields.error);
  // A whole stack may be sent as the message, as `e.ToString()` gives it.
  const stack = readStack(firstText(fields.stack, fields.stackTrace, message?.includes("\n") && message) ?? "");
  // Only an exception's `name` is its type. Another object's may be a player's or a file's.
  const type = firstText(fields.type, fields.name)?.match(/^[\w.]{0,200}(Error|Exception)$/)?.[0];
  return { type, message: message?.trim().slice(0, MAX_MESSAGE_CHARS), stack, fingerprint: fields.fingerprint };
}

const fileName = ({ file = "" }: StackFrame): string => file.split(/[\\/]/).at(-1) ?? "";

export const looksMinified = ({ column = 0, minified }: StackFrame): boolean => column > MINIFIED_COLUMN && !minified;

/** What is the same in every browser and build, or nothing if the function has no name that lasts. */
function scriptKey(frame: StackFrame): string | undefined {
  // Chromium says `async Player.update [as tick]` and `get speed`; Firefox says `async*start/update` and `start/<`.
  const name =
    frame.function
      ?.replace(/ \[as .*/, "")
      .split(/[\s./*]/)
      .at(-1) ?? "";
  const leastChars = looksMinified(frame) ? 4 : 3;
  if (name.length < leastChars || name.includes("<") || /^(code|eval|\(?anonymous\)?)$/.test(name)) return undefined;
  return `${name} ${withoutIds(fileName(frame).replace(BUNDLE_HASH, ""))}`;
}

/** The compiler numbers lambdas and state machines, as in `<>c__DisplayClass4_0.<Load>b__1`, anew in each build. */
const dotnetKey = (frame: StackFrame): string | undefined =>
  frame.function?.replace(/(?<=__|DisplayClass|\|)[\d_]+|\[.*?\]/g, "").replace(/[:+/]/g, ".");

/** From the game's topmost frame down to the engine that called it. Built-in functions, which have no line, are passed. */
function ownRun(frames: StackFrame[]): StackFrame[] {
  const first = frames.findIndex(({ own }) => own);
  const end = frames.findIndex(
    (frame, i) => i > first && ((!frame.own && frame.line !== undefined) || SCHEDULER.test(frame.function ?? "")),
  );
  return frames.slice(0, end < 0 ? undefined : end).filter(({ own }) => own);
}

function stackKey({ runtime, frames }: Stack, messageKey: string): string[] | undefined {
  const keys = ownRun(frames).map(runtime === "dotnet" ? dotnetKey : scriptKey);
  // A recursion has the same key however deep it went.
  const named = [...new Set(keys)].filter((key) => key !== undefined).slice(0, KEY_FRAMES);
  if (named.length === 0) return undefined;
  // The callers of a nameless function do not say which one it was.
  return keys[0] === undefined ? [messageKey, ...named] : named;
}

const fingerprintKey = (given: unknown): string[] | undefined => {
  const parts = [given].flat().filter((part) => firstText(part) !== undefined || typeof part === "number");
  return parts.length > 0 ? parts.map(String) : undefined;
};

function placeOf({ frames }: Stack): string | undefined {
  const frame = frames.find(({ own }) => own);
  if (!frame?.file) return frame?.function;
  const at = `${fileName(frame)}:${frame.line}`;
  return frame.function ? `${frame.function} (${at})` : at;
}

const hashOf = (value: unknown): Buffer => createHash("sha256").update(JSON.stringify(value)).digest();

/**
 * The group of an event of level `error`: by its fingerprint, else the game's own frames, else its message. `mapped` are
 * its frames as the source has them.
 */
export function groupOf({ name, data }: Pick<GameEvent, "name" | "data">, mapped?: StackFrame[]): Grouping {
  const { type, message, stack: ran, fingerprint } = errorIn(data);
  const stack = { ...ran, frames: mapped ?? ran.frames };
  const [firstLine = ""] = message?.split(/\r?\n/) ?? [];
  const messageKey = withoutIds(stack.frames.length > 0 ? firstLine : (message ?? ""));
  // A logged text has the stack of whoever logged it, and one call of a library may log many things.
  const isLoggedText = name === "console-error" && type === undefined;
  const [own, frames] = [fingerprintKey(fingerprint), isLoggedText ? undefined : stackKey(stack, messageKey)];
  const kind = type ?? withoutIds(name);
  const key = own ? ["fingerprint", own] : frames ? ["stack", kind, frames] : ["message", kind, messageKey];
  const heading = type ?? (SPOKEN_FOR.includes(name) && firstLine ? undefined : name);
  const canBeMapped = ran.runtime === "script" && ran.frames.some(({ column }) => column !== undefined);
  return {
    id: hashOf(key).toString("hex", 0, 8),
    title: [heading, firstLine].filter(Boolean).join(": ").slice(0, MAX_TITLE_CHARS),
    place: placeOf(stack),
    variant: canBeMapped ? hashOf([key, messageKey, ran.frames]).readUIntBE(0, 6) : undefined,
  };
}
