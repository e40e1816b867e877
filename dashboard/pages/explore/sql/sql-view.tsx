import { Button, Group, Menu, Text } from "@mantine/core";
import { useCallbackRef } from "@mantine/hooks";
import { BookOpen, CircleStop, Play, Square } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import { Link, useLocation } from "wouter";
import { useLocationProperty } from "wouter/use-browser-location";
import type { Display } from "../../../../shared/api/saved-queries.ts";
import { examplesFor } from "../../../../shared/explore/examples.ts";
import { describeError } from "../../../data/api.ts";
import { useSettled } from "../../../data/use-settled.ts";
import { useAddressState } from "../../../ui/address-state.ts";
import { Loading } from "../../../ui/answer.tsx";
import { Empty } from "../../../ui/empty.tsx";
import { formatDateTime, formatDuration, plural } from "../../../ui/format.ts";
import { onDemand } from "../../../ui/on-demand.tsx";
import { useLater } from "../../../ui/use-later.ts";
import { AlertMenu } from "../alert-menu.tsx";
import { displayIn, exploreAddress, sqlIn } from "../explore-address.ts";
import { ExportMenu } from "../export-menu.tsx";
import { SaveButton } from "../saved/save-button.tsx";
import { useFields, useSubjects } from "../use-tables.ts";
import type { EditorHandle } from "./editor.tsx";
import { withLine } from "./fault-text.ts";
import { ResultView } from "./result-view.tsx";
import { SchemaPanel } from "./schema-panel.tsx";
import classes from "./sql.module.css";
import { isAnswered, useRun } from "./use-run.ts";
import { useSchema } from "./use-schema.ts";
import { watchablesOf } from "./watchables.ts";

const NoEditor = (): ReactNode => <div className={classes.editor} />;
const Editor = onDemand(async () => (await import("./editor.tsx")).Editor, NoEditor);

const RUN_KEY = /Mac|iP/.test(navigator.platform) ? "⌘ Enter" : "Ctrl+Enter";

export function SqlView({ game }: { game: string }): ReactNode {
  const [address] = useAddressState();
  const [, navigate] = useLocation();
  const examples = examplesFor(game);
  const linked =
    sqlIn(
      address,
      useLocationProperty(() => location.hash),
    ) ??
    examples[0]?.sql ??
    "";
  const display = displayIn(address);
  const [given, setGiven] = useState({ text: linked });
  const [text, setText] = useState(linked);
  const run = useRun(linked);
  const editor = useRef<EditorHandle>(null);
  // The first query is sent before the editor starts, and answered before the queries for its words.
  const isSent = useLater();
  const isDue = useSettled({ isWaiting: run.state === "running" });
  const vocabulary = {
    schema: useSchema(isDue),
    subjects: useSubjects(game, isDue),
    fields: useFields(game, isDue ? [] : undefined),
  };

  // The address follows the editor. When it changes by a link or by the browser's history, the editor follows it.
  const follow = useEffectEvent((sql: string) => {
    if (sql === text) return;
    setGiven({ text: sql });
    setText(sql);
    run.start(sql);
  });
  useEffect(() => follow(linked), [linked]);
  function write(sql: string, more: { display?: Display; saved?: string } = {}): void {
    const saved = more.saved ?? address.get("saved") ?? undefined;
    navigate(exploreAddress({ sql, display: more.display ?? display }, { game, saved }), { replace: true });
  }
  // Writes the text to the address on blur, unless the blur came from a change of address, which it must not undo.
  function keep(sql: string): void {
    if (sql !== linked && `${address}` === `${new URLSearchParams(location.search)}`) write(sql);
  }
  const onDisplay = useCallbackRef((next: Display) => write(text, { display: next }));
  function start(sql: string): void {
    write(sql);
    run.start(sql);
  }

  const { state } = run;
  const answered = isAnswered(state) ? state : undefined;
  const isRunning = state === "running";
  const facts =
    answered &&
    `${plural(answered.result.rows.length, "row")} in ${formatDuration(Math.round(answered.tookMs))}, as of ${formatDateTime(answered.at)}.`;
  return (
    <div className={classes.panes}>
      <div className={classes.work}>
        {isSent ? (
          <Editor ref={editor} {...{ given, vocabulary }} onChange={setText} onBlur={keep} onRun={start} />
        ) : (
          <NoEditor />
        )}
        <Group gap={6} px={16} py={6} className={classes.tools}>
          <Button
            w={92}
            title={RUN_KEY}
            leftSection={isRunning ? <Square size={13} /> : <Play size={13} />}
            onClick={() => (isRunning ? run.cancel() : start(text))}
          >
            {isRunning ? "Cancel" : "Run"}
          </Button>
          <Menu position="bottom-start">
            <Menu.Target>
              <Button variant="default" leftSection={<BookOpen size={14} />}>
                Examples
              </Button>
            </Menu.Target>
            <Menu.Dropdown>
              {examples.map(({ title, ...example }) => (
                <Menu.Item key={title} component={Link} href={exploreAddress(example, { game })}>
                  {title}
                </Menu.Item>
              ))}
            </Menu.Dropdown>
          </Menu>
          <Text size="xs" c="dimmed" flex="1 1 200px" role="status">
            {isRunning ? "Running…" : text === run.sql ? facts : `The query has changed. ${RUN_KEY} runs it.`}
          </Text>
          <ExportMenu sql={text} />
          <AlertMenu choices={answered && text === run.sql ? watchablesOf(text, answered) : []} />
          <SaveButton
            query={text.trim() ? { sql: text, display } : undefined}
            onSaved={(saved) => write(text, { saved })}
          />
        </Group>
        <section className={classes.answer} aria-label="Answer">
          {isRunning && <Loading />}
          {state === "cancelled" && (
            <Empty icon={CircleStop} title="The query was cancelled">
              {RUN_KEY} runs it again.
            </Empty>
          )}
          {state instanceof Error && (
            <pre className={classes.fault} role="alert">
              {withLine(describeError(state), run.sql)}
            </pre>
          )}
          {answered && <ResultView {...answered} {...display} onDisplay={onDisplay} />}
        </section>
      </div>
      <SchemaPanel schema={vocabulary.schema} onPick={(name) => editor.current?.insert(name)} />
    </div>
  );
}
