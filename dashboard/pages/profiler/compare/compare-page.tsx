import { Button, Group, NativeSelect, SimpleGrid, Stack } from "@mantine/core";
import { ArrowLeftRight, GitCompareArrows } from "lucide-react";
import type { ReactNode } from "react";
import { useSearchParams } from "wouter";
import { metricName } from "../../../../shared/analysis/compare/describe.ts";
import { DEFAULT_THRESHOLD } from "../../../../shared/analysis/verdict.ts";
import { inPercent } from "../../../../shared/analysis/words.ts";
import { getComparison, metrics } from "../../../../shared/api/profiles.ts";
import { listSessions, type Session } from "../../../../shared/api/sessions.ts";
import { useApi } from "../../../data/api.ts";
import { useSettled } from "../../../data/use-settled.ts";
import { Answer } from "../../../ui/answer.tsx";
import { ConnectButton } from "../../../ui/connect-button.tsx";
import { Empty } from "../../../ui/empty.tsx";
import { Page } from "../../../ui/page.tsx";
import { ComparisonResult } from "./comparison-result.tsx";
import { MeasurePicker, NO_MEASURE, NoMeasure } from "./measure-picker.tsx";
import { MeasureResult } from "./measure-result.tsx";
import { SidePicker } from "./side-picker.tsx";

/** The pickers offer what the newest sessions have. An address may name any. */
const LISTED_SESSIONS = 2000;
/** A verdict is refreshed this often, since sessions go on and their backlog arrives while it is shown. */
const REFRESH_MS = 10_000;
const THRESHOLDS = ["0", "0.01", "0.02", "0.05", "0.1", "0.2"];

/** The `metric` that stands for a measure of the game's own. An `event` or a `watch` in the address says the same. */
const OWN = "own";

const distinct = (values: (string | undefined)[]): string[] => [
  ...new Set(values.filter((value) => value !== undefined)),
];

function Comparer(): ReactNode {
  // Fetch the long list later, so that the console first works on the verdict that the address asks for.
  const listed = useApi(listSessions, { query: { limit: LISTED_SESSIONS } }, { enabled: useSettled() });
  const all = listed.data ?? [];
  const profiled = all.filter((session) => session.kinds.includes("profile"));
  const [params, setParams] = useSearchParams();
  const { game = (profiled[0] ?? all[0])?.game, ...query } = Object.fromEntries(
    [...params].filter(([, value]) => value !== ""),
  );
  const { a = "", b = "", threshold = String(DEFAULT_THRESHOLD), device, tag, event, watch } = query;
  const ofGame = (sessions: Session[]): Session[] => sessions.filter((session) => session.game === game);
  const hasOnlyEvents = !a && !b && ofGame(all).length > 0 && ofGame(profiled).length === 0;
  const metric = event || watch ? OWN : (query.metric ?? (hasOnlyEvents ? OWN : "mean"));
  const ofFrames = metric !== OWN;
  const comparison = useApi(
    getComparison,
    { params: { game: game ?? "" }, query },
    { enabled: Boolean(game && a && b && ofFrames), forget: true, refetchInterval: REFRESH_MS },
  );
  if (!game) {
    return (
      <Answer query={listed}>
        {() => (
          <Empty icon={GitCompareArrows} title="No sessions yet" action={<ConnectButton />}>
            Once a game reports its frames or events, you can compare its builds and configs here.
          </Empty>
        )}
      </Answer>
    );
  }

  const sessions = ofGame(ofFrames ? profiled : all);
  const set = (change: Record<string, string>): void =>
    setParams(
      Object.entries({ game, ...query, ...(!ofFrames && { metric }), ...change }).filter(([, value]) => value !== ""),
    );
  const choice = (label: string, name: string, value: string, data: { value: string; label: string }[]): ReactNode => (
    <NativeSelect
      label={label}
      maw={200}
      data={data}
      value={value}
      onChange={({ currentTarget }) => set({ ...(name === "metric" && NO_MEASURE), [name]: currentTarget.value })}
    />
  );
  const anyOf = (values: (string | undefined)[]) => [
    { value: "", label: "Any" },
    ...distinct(values)
      .sort()
      .map((value) => ({ value, label: value })),
  ];
  const narrows = [a, b].some((side) => !side.startsWith("session:"));
  const offered = { game, sessions, ofFrames };
  function result(game: string): ReactNode {
    if (!ofFrames && !event && !watch) return <NoMeasure game={game} />;
    if (!a || !b) {
      return (
        <Empty icon={GitCompareArrows} title="Choose a baseline and a candidate">
          A verdict on two builds needs at least three sessions of each, on the same devices or platforms. "playtwin
          compare" gives the same in CI.
        </Empty>
      );
    }
    if (ofFrames) return <Answer query={comparison}>{(answer) => <ComparisonResult comparison={answer} />}</Answer>;
    // A condition is ignored until its value has been typed.
    const { where: _, ...unconditional } = query;
    return <MeasureResult game={game} query={query.is ? query : unconditional} refreshMs={REFRESH_MS} />;
  }

  return (
    <Stack gap="sm" maw={1200} w="100%" mx="auto">
      <Group gap={8} align="end">
        <NativeSelect
          label="Game"
          maw={200}
          data={distinct([game, ...all.map((session) => session.game)]).sort()}
          value={game}
          onChange={({ currentTarget }) => setParams({ game: currentTarget.value })}
        />
        {choice("Verdict by", "metric", metric, [
          ...metrics.map((value) => ({ value, label: metricName(value) })),
          { value: OWN, label: "The game's own measure" },
        ])}
        {choice(
          "Threshold",
          "threshold",
          threshold,
          distinct([...THRESHOLDS, threshold]).map((value) => ({ value, label: inPercent(Number(value)) })),
        )}
        {narrows &&
          choice("Device", "device", device ?? "", anyOf([device, ...sessions.map((session) => session.device)]))}
        {narrows && choice("Tag", "tag", tag ?? "", anyOf([tag, ...sessions.flatMap((session) => session.tags)]))}
        <Button
          variant="default"
          ml="auto"
          leftSection={<ArrowLeftRight size={14} />}
          disabled={!a && !b}
          onClick={() => set({ a: b, b: a })}
        >
          Swap sides
        </Button>
      </Group>
      {!ofFrames && <MeasurePicker game={game} measure={query} onChange={set} />}
      <SimpleGrid cols={{ base: 1, sm: 2 }} spacing="sm">
        <SidePicker title="Baseline" {...offered} value={a} onChange={(side) => set({ a: side })} />
        <SidePicker title="Candidate" {...offered} value={b} onChange={(side) => set({ b: side })} />
      </SimpleGrid>
      {result(game)}
    </Stack>
  );
}

export const ComparePage = (): ReactNode => (
  <Page title="Compare">
    <Comparer />
  </Page>
);
