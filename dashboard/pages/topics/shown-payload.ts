import type { Decoded } from "../../../shared/api/payload-formats.ts";
import type { Inspected } from "../../../shared/api/topics.ts";
import { asText } from "../../../shared/protocol/loose-payload.ts";
import { formatBytes } from "../../ui/format.ts";
import { formatNames } from "./format-names.ts";
import { decodeText, diffLines, hexLines, jsonLines, type PayloadLine, textLines } from "./payload-lines.ts";

/** "JSON" is the payload's values, whichever format they came in. */
export type Form = "JSON" | "Text" | "Hex";

export interface Shown {
  lines: PayloadLine[];
  /** Notes on how the lines differ from the raw payload. */
  notes: string[];
  /** True if setting a format for the topic might show more. */
  wantsFormat?: boolean;
}

const given = (notes: (string | false | undefined)[]): string[] => notes.filter((note): note is string => !!note);
const gzipNote = (message: Inspected): string => `Inflated from ${formatBytes(message.bytes)} of gzip.`;

function describe({ format, type, by, filter, image }: Decoded): string {
  const name = image ? `${image.replace("image/", "").toUpperCase()} image` : formatNames[format];
  const reasons: Record<Decoded["by"], string> = {
    "content type": "by its content type",
    channel: "by its MCAP channel",
    filter: `as set for ${filter}`,
    topic: "by its topic",
    bytes: format === "image" ? "by its first bytes" : "as guessed from its bytes",
  };
  return `${name}${type ? ` ${type}` : ""}, ${reasons[by]}`;
}

function showDecoded(message: Inspected, decoded: Decoded): Shown {
  const notes = [
    `${describe(decoded)}.`,
    message.inflated && gzipNote(message),
    decoded.cut && "Cut: only its first values are shown. A search reads them all.",
    ...(decoded.notes ?? []),
  ];
  const wantsFormat = decoded.format === "protobuf" && decoded.type === undefined;
  return { lines: jsonLines(decoded.json ?? "") ?? [], notes: given(notes), wantsFormat };
}

/**
 * Shows a payload in a form. If it is not JSON it falls back to text, and to hex if it is not text or its format
 * failed.
 */
export function show(message: Inspected, form: Form): Shown {
  const decoded = form === "JSON" ? message.decoded : undefined;
  if (decoded?.json !== undefined || decoded?.image) return showDecoded(message, decoded);
  const content = (form !== "Hex" && message.inflated) || message.payload;
  const bytes = Uint8Array.from(atob(content.base64), (char) => char.charCodeAt(0));
  const isCut = bytes.length < content.bytes;
  const own = form === "JSON" && !isCut ? asText(bytes) : bytes;
  const text = form === "Hex" ? "" : decodeText(own);
  const isBinary = new TextEncoder().encode(text).length > own.length + (isCut ? 2 : 0);
  const json = form === "JSON" && !isBinary && !isCut ? jsonLines(text) : undefined;
  const asHex = form === "Hex" || (form === "JSON" && !json && (isBinary || decoded !== undefined));
  const notes = [
    content.bytes === 0 && "The payload is empty.",
    content === message.inflated && gzipNote(message),
    own.length < bytes.length && !asHex && "It ends in NUL, as a C string does.",
    isCut && `Cut: the first ${formatBytes(bytes.length)} of ${formatBytes(content.bytes)}. Download it for the rest.`,
    decoded?.fault && `Cannot be read as ${describe(decoded)}: ${decoded.fault}. Shown as ${asHex ? "hex" : "JSON"}.`,
    decoded && !decoded.fault && `Shown as hex. It may be ${formatNames[decoded.format]}, but too little says so.`,
    form === "JSON" &&
      !decoded &&
      !json &&
      !isCut &&
      content.bytes > 0 &&
      `Not JSON, so shown as ${asHex ? "hex" : "text"}.`,
    form === "Text" && isBinary && "Not UTF-8: \ufffd stands for other bytes, which Hex shows.",
  ];
  const mayBeBinary = form === "JSON" && !json && (asHex || /[^\P{Cc}\s]/u.test(text));
  return {
    lines: json ?? (asHex ? hexLines(bytes) : textLines(text)),
    notes: given(notes),
    wantsFormat: mayBeBinary && decoded?.format !== "image",
  };
}

export function compared(shown: Shown, previous: Inspected | undefined, form: Form): Shown {
  const lines = previous && diffLines(show(previous, form).lines, shown.lines);
  let note = "This is the topic's first message.";
  if (previous) note = lines ? "Nothing shown has changed." : "It differs too much from the previous message to mark.";
  return {
    ...shown,
    lines: lines ?? shown.lines,
    notes: lines?.some(({ change }) => change) ? shown.notes : [...shown.notes, note],
  };
}
