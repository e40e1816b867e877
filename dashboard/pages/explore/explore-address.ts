import { type Display, displayForms, type Saveable } from "../../../shared/api/saved-queries.ts";
import { type ChartQuestion, chartQuestionSchema } from "../../../shared/explore/question.ts";
import { describeIssue } from "../../../shared/protocol/fields.ts";

/** A longer request line would be refused by the console or by a proxy. A fragment is never sent. */
const MOST_QUERY_CHARS = 4000;
const NAMES = Object.keys(chartQuestionSchema.shape);
/** The parts of a question that the address holds as JSON. The others are plain text. */
const AS_JSON = ["steps", "where", "lastMs", "stepMs", "from", "to"];

type Parameters = Record<string, string | undefined>;

const encode = (parameters: Parameters): string =>
  `${new URLSearchParams(Object.entries(parameters).filter((entry): entry is [string, string] => entry[1] !== undefined))}`;

export function chartParameters(question: Partial<ChartQuestion>): Parameters {
  const written = NAMES.map((name) => {
    const value = question[name as keyof ChartQuestion];
    const isAbsent = value === undefined || (Array.isArray(value) && value.length === 0);
    return [name, isAbsent ? undefined : AS_JSON.includes(name) ? JSON.stringify(value) : value];
  });
  return Object.fromEntries(written);
}

/** Reads the question from the address, or returns a message that says why it cannot. */
export function questionIn(address: URLSearchParams, game: string): ChartQuestion | string {
  const parts: Record<string, unknown> = { game };
  for (const name of NAMES) {
    const text = address.get(name);
    try {
      if (text) parts[name] = AS_JSON.includes(name) ? JSON.parse(text) : text;
    } catch {
      return `${name}: is not JSON. The link may have been cut short`;
    }
  }
  const { data, error } = chartQuestionSchema.safeParse(parts);
  return error ? describeIssue(error) : data;
}

/** The SQL in the address, with line ends as the editor writes them. */
export const sqlIn = (address: URLSearchParams, hash: string): string | undefined =>
  (address.get("sql") ?? new URLSearchParams(hash.slice(1)).get("sql"))?.replace(/\r\n?/g, "\n");

export function displayIn(address: URLSearchParams): Display {
  const [x, y, series] = ["x", "y", "series"].map((name) => address.get(name) ?? undefined);
  return { show: displayForms.find((form) => form === address.get("show")), x, y, series };
}

/** The page that shows a query. `saved` is the name that it was opened by. */
export function exploreAddress({ chart, sql, display }: Saveable, more: { game?: string; saved?: string }): string {
  if (chart) return `/explore?${encode({ mode: "chart", ...more, ...chartParameters(chart) })}`;
  const text = encode({ sql });
  return `/explore?${encode({ mode: "sql", ...more, ...display })}${text.length > MOST_QUERY_CHARS ? "#" : "&"}${text}`;
}
