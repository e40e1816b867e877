import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { SQLDialect, schemaCompletionSource } from "@codemirror/lang-sql";
import { syntaxTree } from "@codemirror/language";
import { type FoundField, fieldLabel } from "../../../../shared/explore/fields.ts";
import type { Subject } from "../use-tables.ts";
import type { Schema } from "./use-schema.ts";

// Only the words that a SELECT can use. CodeMirror's lists would offer DELETE, and colour the columns `key` and `time`.
const KEYWORDS = `all and anti as asc asof between by case cast cross desc describe distinct else end except exclude exists
  filter from full group having ilike in inner intersect interval is join lambda left like limit not nulls offset on or order
  over partition pivot qualify recursive right rollup sample select semi show summarize tables then try_cast union using values
  when where window with`;
const TYPES = "bigint boolean date double integer json timestamp varchar";
const FUNCTIONS = `abs any_value arg_max arg_min avg bool_and bool_or ceil coalesce contains count count_if date_diff date_trunc
  epoch_ms events_with floor generate_series greatest histogram json_each json_keys json_type lag lead least len list list_contains lower max
  median min now nullif quantile_cont range regexp_matches round row_number stddev string_agg sum time_bucket unnest`;

const wordsOf = (text: string): string[] => text.split(/\s+/);

export const dialect = SQLDialect.define({
  keywords: wordsOf(KEYWORDS).join(" "),
  types: TYPES,
  builtin: wordsOf(FUNCTIONS).join(" "),
  operatorChars: "+-*/<>=~!%^&|:",
  caseInsensitiveIdentifiers: true,
});

const language: Completion[] = [
  ...wordsOf(KEYWORDS).map((word) => ({ label: word.toUpperCase(), type: "keyword", boost: -1 })),
  ...wordsOf(TYPES).map((word) => ({ label: word.toUpperCase(), type: "type", boost: -2 })),
  ...wordsOf(FUNCTIONS).map((label) => ({ label, type: "function" })),
];

/** What the console and the game have to offer. */
export interface Vocabulary {
  schema: Schema;
  subjects: Subject[];
  fields: FoundField[];
}

/** Tables, the columns of those that the query names, the fields after `data.`, and the game's own names inside quotes. */
export function complete(
  context: CompletionContext,
  { schema, subjects, fields }: Vocabulary,
): CompletionResult | null | Promise<CompletionResult | null> {
  const node = syntaxTree(context.state).resolveInner(context.pos, -1);
  if (node.name.endsWith("Comment")) return null;
  if (node.name === "String") {
    const isClosed = context.pos === node.to && /^'.*'$/s.test(context.state.sliceDoc(node.from, node.to));
    if (isClosed) return null;
    const named = subjects.filter(({ kind }) => kind !== "frames");
    return {
      from: node.from + 1,
      options: named.map(({ kind, name }) => ({ label: name.replaceAll("'", "''"), detail: kind })),
    };
  }
  const ofData = context.matchBefore(/\bdata\.[\w.]*/i);
  if (ofData) {
    // Offer only plain keys. Others need `->>`, and a number after a dot is not read as a key.
    const plain = fields
      .map(({ field }) => fieldLabel(field))
      .filter((label) => /^[a-z_]\w*(\.[a-z_]\w*)*$/i.test(label));
    return { from: ofData.from + "data.".length, options: plain.map((label) => ({ label, type: "property" })) };
  }
  if (context.matchBefore(/\w\.\w*/)) {
    const tables = Object.fromEntries([...schema].map(([table, columns]) => [table, columns.map(({ name }) => name)]));
    return schemaCompletionSource({ dialect, schema: tables })(context);
  }
  const word = context.matchBefore(/\w+/);
  if (word ? /^\d/.test(word.text) : !context.explicit) return null;
  const written = new Set(context.state.doc.toString().toLowerCase().split(/\W+/));
  const named = [...schema].filter(([table]) => written.has(table));
  const columns = new Map(
    (named.length > 0 ? named : [...schema]).flatMap(([, own]) => own.map(({ name, type }) => [name, type])),
  );
  return {
    from: word?.from ?? context.pos,
    validFor: /^\w*$/,
    options: [
      ...[...columns].map(([label, detail]) => ({ label, detail, type: "property", boost: 2 })),
      ...[...schema.keys()].map((label) => ({ label, detail: "table", type: "class", boost: 1 })),
      ...language,
    ],
  };
}
