import { Code, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { listed } from "../../../shared/analysis/words.ts";
import type { ErrorDetail, SourceLines, StackFrame } from "../../../shared/api/errors.ts";
import classes from "./errors.module.css";

function Source({ source: { firstLine, lines }, at }: { source: SourceLines; at?: number }): ReactNode {
  const indent = Math.min(...lines.filter(Boolean).map((line) => line.search(/\S/)));
  return (
    <div className={classes.source}>
      {lines.map((line, i) => (
        <div key={firstLine + i} aria-current={firstLine + i === at || undefined}>
          <span className={classes.lineNumber}>{firstLine + i}</span>
          <code>{line.slice(indent)}</code>
        </div>
      ))}
    </div>
  );
}

/** A stack. The topmost frame that has source code shows it, and the others can be opened. */
export function Stack({ frames }: { frames: StackFrame[] }): ReactNode {
  const top = frames.findIndex(({ source }) => source);
  return (
    <ol className={classes.stack} aria-label="Stack">
      {frames.map(({ function: name, file, line, column, own, minified, source }, i) => {
        const heading = (
          <span title={minified && `It ran as ${minified}`}>
            <span className={classes.function}>{name ?? "(anonymous)"}</span>{" "}
            {[file, line, column].filter((part) => part !== undefined).join(":")}
          </span>
        );
        return (
          <li key={i} data-own={own || undefined}>
            {source ? (
              <details open={i === top}>
                <summary>{heading}</summary>
                <Source source={source} at={line} />
              </details>
            ) : (
              heading
            )}
          </li>
        );
      })}
    </ol>
  );
}

/** A device chose the build's name, so it goes into a shell command only if every shell reads it as one plain word. */
const asWord = (build: string): string => (/^\w[\w.+-]*$/.test(build) ? build : "BUILD");

/** Says how a minified stack becomes readable. */
export function LackingMaps({
  game,
  group: { lacksMaps, occurrences },
}: {
  game: string;
  group: ErrorDetail;
}): ReactNode {
  if (lacksMaps.length === 0) return null;
  const build = occurrences[0]?.build;
  const scripts = listed(lacksMaps.map((address) => address.split(/[\\/]/).at(-1) ?? address));
  return (
    <Text size="xs" role="note" component="div">
      {build ? (
        <>
          Build {build} has no source map of {scripts}. To read this stack, run
          <Code
            display="block"
            mt={4}
          >{`playtwin sourcemaps upload dist --game ${game} --build ${asWord(build)}`}</Code>
        </>
      ) : (
        <>
          This stack is minified. Source maps belong to a build, so give <Code>connect()</Code> a <Code>build</Code>,
          and send its maps with <Code>playtwin sourcemaps upload</Code>.
        </>
      )}
    </Text>
  );
}
