import { diffArrays } from "diff";
import { numberIn } from "../../../shared/protocol/loose-payload.ts";

const HEX_ROW_BYTES = 8;
const MAX_INDENT = 32;
const MAX_CHANGED_LINES = 500;
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\],:]|[^\s{}[\],:]+/g;

export interface PayloadLine {
  text: string;
  /** In JSON: what stands before the value, and the value exactly as it was sent. */
  key?: string;
  value?: string;
  /** The path to the value, if it is a number or a text that holds one. */
  field?: string[];
  change?: "added" | "removed";
}

export const changeSigns = { added: "+", removed: "−" };

export const decodeText = (bytes: Uint8Array): string => new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);

export const textLines = (text: string): PayloadLine[] =>
  numberIn(text) === undefined ? text.split("\n").map((line) => ({ text: line })) : [{ text, value: text, field: [] }];

export function hexLines(bytes: Uint8Array): PayloadLine[] {
  return Array.from({ length: Math.ceil(bytes.length / HEX_ROW_BYTES) }, (_, row) => {
    const part = [...bytes.subarray(row * HEX_ROW_BYTES, (row + 1) * HEX_ROW_BYTES)];
    const hex = part.map((byte) => byte.toString(16).padStart(2, "0")).join(" ");
    const chars = part.map((byte) => (byte >= 32 && byte < 127 ? String.fromCharCode(byte) : "·")).join("");
    return {
      text: `${(row * HEX_ROW_BYTES).toString(16).padStart(5, "0")}  ${hex.padEnd(HEX_ROW_BYTES * 3)} ${chars}`,
    };
  });
}

/**
 * JSON with a value a line, or nothing if the text is not JSON. Only the spacing changes: parsing and printing
 * would round 9007199254740993, shorten 16.60, and drop a repeated key.
 */
export function jsonLines(text: string): PayloadLine[] | undefined {
  const json = text.replace(/^\ufeff/, "");
  try {
    JSON.parse(json);
  } catch {
    return undefined;
  }
  const tokens: string[] = json.match(TOKEN) ?? [];
  const lines: PayloadLine[] = [];
  /** For each open container: the index in an array, or the key in an object. */
  const path: (string | number)[] = [];
  let name = "";
  for (let i = 0; i < tokens.length; i++) {
    let value = tokens[i] ?? "";
    const next = tokens[i + 1];
    const last = path.at(-1);
    if (value === ",") {
      if (typeof last === "number") path[path.length - 1] = last + 1;
      continue;
    }
    if (next === ":") {
      path[path.length - 1] = JSON.parse(value);
      name = `${value}: `;
      i++;
      continue;
    }
    if (value === "}" || value === "]") path.pop();
    else if (value + next === "{}" || value + next === "[]") value += tokens[++i];
    const key = "  ".repeat(Math.min(path.length, MAX_INDENT)) + name;
    const field =
      numberIn(value.replace(/^"|"$/g, "")) !== undefined && path.length <= MAX_INDENT ? path.map(String) : undefined;
    lines.push({ text: key + value + (tokens[i + 1] === "," ? "," : ""), key, value, field });
    if (value === "{" || value === "[") path.push(value === "[" ? 0 : "");
    name = "";
  }
  return lines;
}

/** The lines of both, with changes marked. Undefined if they differ too much for that to help. */
export function diffLines(before: PayloadLine[], after: PayloadLine[]): PayloadLine[] | undefined {
  // Compare keys and values, since a line gains a comma when a neighbour is added.
  const comparator = (a: PayloadLine, b: PayloadLine): boolean =>
    a.value === undefined ? a.text === b.text : a.key === b.key && a.value === b.value;
  return diffArrays(before, after, { comparator, maxEditLength: MAX_CHANGED_LINES })?.flatMap(
    ({ value, added, removed }) =>
      added || removed ? value.map((line): PayloadLine => ({ ...line, change: added ? "added" : "removed" })) : value,
  );
}
