import { Anchor, Table, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { type BuildEndings, countEndings, endings } from "../../../shared/api/endings.ts";
import type { SessionQuery } from "../../../shared/api/sessions.ts";
import { idSchema } from "../../../shared/protocol/topics.ts";
import { useApi } from "../../data/api.ts";
import { Answer } from "../../ui/answer.tsx";
import { formatCount } from "../../ui/format.ts";
import { ENDINGS } from "./ending.tsx";
import { wide } from "./session-row.tsx";
import classes from "./sessions.module.css";

/** The refresh is slow because each count reads the whole list of sessions. */
const REFRESH_MS = 15_000;
const MAX_ROWS = 100;

/** Rounded down, so that a build with a crash never shows 100%. */
const inPercent = (share?: number): string =>
  share === undefined ? "–" : `${Math.floor(share * 10_000 + 1e-9) / 100}%`;

const roomFor = (ending: string) => (ending === "crashed" ? {} : wide);

function Row({ counts }: { counts: BuildEndings }): ReactNode {
  const { game, build, crashFree } = counts;
  const listOf = (ending: string): string => {
    const address = new URLSearchParams(location.search);
    for (const [name, value] of Object.entries({ game, build, ending })) address.set(name, value ?? "");
    address.delete("page");
    return `/sessions?${address}`;
  };
  return (
    <Table.Tr>
      <Table.Td>
        {game} · <bdi>{build ?? "no build"}</bdi>
      </Table.Td>
      <Table.Td ta="right" fw={600}>
        {inPercent(crashFree)}
      </Table.Td>
      {endings.map((ending) => (
        <Table.Td key={ending} ta="right" {...roomFor(ending)}>
          {counts[ending] > 0 && build !== undefined ? (
            <Anchor
              component={Link}
              href={listOf(ending)}
              inherit
              aria-label={`${counts[ending]} ${ending} of ${build}`}
            >
              {formatCount(counts[ending])}
            </Anchor>
          ) : (
            formatCount(counts[ending])
          )}
        </Table.Td>
      ))}
    </Table.Tr>
  );
}

/** How each build's sessions ended, for the page's game and times. */
export function CrashFree({ asked: { game, from, to } }: { asked: SessionQuery }): ReactNode {
  const query = { game: idSchema.safeParse(game).data, from, to };
  const answer = useApi(countEndings, { query }, { refetchInterval: REFRESH_MS, keepPrevious: true });
  return (
    <section className={classes.builds} aria-label="Crash-free sessions by build">
      <Answer query={answer}>
        {(builds) => (
          <Table stickyHeader layout="fixed" verticalSpacing={3} fz="xs" maw={760}>
            <Table.Thead>
              <Table.Tr>
                <Table.Th>Build</Table.Th>
                <Table.Th ta="right" w={90} title="Of the sessions whose ending is known">
                  Crash-free
                </Table.Th>
                {endings.map((ending) => (
                  <Table.Th key={ending} ta="right" w={80} title={ENDINGS[ending].title} {...roomFor(ending)}>
                    {ENDINGS[ending].word}
                  </Table.Th>
                ))}
              </Table.Tr>
            </Table.Thead>
            <Table.Tbody>
              {builds.slice(0, MAX_ROWS).map((counts) => (
                <Row key={`${counts.game}/${counts.build}`} counts={counts} />
              ))}
            </Table.Tbody>
            {builds.length > MAX_ROWS && (
              <Text component="caption" size="xs" c="dimmed">
                The {MAX_ROWS} builds that ran last, of {formatCount(builds.length)}.
              </Text>
            )}
          </Table>
        )}
      </Answer>
    </section>
  );
}
