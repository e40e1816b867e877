import { Text, Title } from "@mantine/core";
import { type ReactNode, useMemo, useState } from "react";
import { type HeatCell, hotSpotsOf } from "../../../../shared/heat/cells.ts";
import { cellIndexOf } from "../../../../shared/heat/grid.ts";
import { bandsOf } from "../../../../shared/heat/scale.ts";
import { holds } from "../../../../shared/heat/spread.ts";
import { isOfFrames } from "../../../../shared/heat/sql.ts";
import type { HeatPicture } from "../../../twin/heat/heat-mirror.ts";
import { useAddressState } from "../../../ui/address-state.ts";
import { formatCount, plural } from "../../../ui/format.ts";
import { CellMoments } from "./cell-moments.tsx";
import classes from "./heat.module.css";
import { type Heights, NO_LEVEL, readPlace, writePlace } from "./heat-address.ts";
import { HeatCanvas } from "./heat-canvas.tsx";
import { HeatLegend } from "./heat-legend.tsx";
import { formatLength, formatPlace, measureWords } from "./heat-words.ts";
import { HotSpots } from "./hot-spots.tsx";
import type { HeatMap } from "./use-heat-map.ts";

const MOST_SPOTS = 10;

const countIn = (cells: HeatCell[]): number => cells.reduce((sum, { count }) => sum + count, 0);

/** What the picture leaves out, or may have wrong. */
function notesOf({ cells, cellCount, core, margin, question, choice, found }: HeatMap, shown: HeatCell[]): string[] {
  const { count } = measureWords[question.measure];
  const far = countIn(shown.filter(({ middle }) => !holds(core, middle, margin)));
  const notes = [
    cellCount > cells.length && `Only the hottest ${formatCount(cells.length)} cells are drawn. Choose larger ones.`,
    shown.length < cells.length && `At other heights: ${count(countIn(cells) - countIn(shown))}.`,
    far > 0 && `Far from the rest, outside the first view: ${count(far)}.`,
    found?.isBorrowed && "The level is from another session of the game, so it may be another level.",
    !found && !choice && "No session has sent its world. Add a mirror to the game to see the level under the heat.",
    !found && choice && choice !== NO_LEVEL && "No world is recorded at the chosen moment. Choose another level.",
  ];
  return notes.filter((note) => typeof note === "string");
}

interface PanesProps {
  map: HeatMap;
  heights: Heights;
  /** True while the answer to a newer question is loading. */
  isStale: boolean;
}

/** The map, and beside it its hot spots and the chosen cell. */
export function HeatPanes({ map, heights, isStale }: PanesProps): ReactNode {
  const [address, change] = useAddressState();
  const [pointed, setPointed] = useState<HeatCell>();
  const { question, grid } = map;
  const words = measureWords[question.measure];
  const [low, high] = grid.layers ? heights : [];
  const yDown = address.get("y") === "down";
  const picture = useMemo((): HeatPicture => {
    const cells = map.cells.filter(({ middle: { y } }) => y >= (low ?? y) && y <= (high ?? y));
    const bands = bandsOf(
      cells.map(({ value }) => value),
      isOfFrames(map.question.measure) ? "times" : "counts",
    );
    const spots = hotSpotsOf(cells, map.grid, MOST_SPOTS);
    return { level: map.found?.level, yDown, grid: map.grid, core: map.core, cells, bands, spots, top: high };
  }, [map, low, high, yDown]);
  const place = readPlace(address.get("at"));
  const [i, j, k] = place ? cellIndexOf(grid, place) : [];
  const chosen = picture.cells.find(({ index }) => index[0] === i && index[1] === j && index[2] === k);
  const cells = {
    chosen,
    onChoose: (cell?: HeatCell) => change({ at: cell && writePlace(cell) }),
    onPoint: setPointed,
  };
  const shownPointed = pointed && picture.cells.includes(pointed) ? pointed : undefined;
  return (
    <div className={classes.panes} data-stale={isStale || undefined} aria-busy={isStale}>
      <HeatCanvas game={question.game} picture={picture} pointed={shownPointed} {...cells}>
        <HeatLegend title={`${words.legend}, per cell of ${formatLength(grid.size, map)}`} bands={picture.bands} />
        {shownPointed && (
          <div className={classes.readout}>
            <b>{words.value(shownPointed.value)}</b> at {formatPlace(shownPointed, grid)}
          </div>
        )}
      </HeatCanvas>
      <div className={classes.side}>
        <section className={classes.spots} aria-label="Hot spots">
          <Title order={2} size="h6" className={classes.heading}>
            Hot spots{" "}
            <span className={classes.dim}>
              of {words.count(map.count)} in {plural(map.cellCount, "cell")}
            </span>
          </Title>
          {notesOf(map, picture.cells).map((note) => (
            <Text key={note} size="xs" c="dimmed" px={12} pb={4}>
              {note}
            </Text>
          ))}
          <HotSpots map={map} spots={picture.spots} bands={picture.bands} {...cells} />
        </section>
        {chosen ? (
          <CellMoments map={map} cell={chosen} />
        ) : (
          <Text size="xs" c="dimmed" p={12}>
            Choose a hot spot, or click any cell, to list its moments.
          </Text>
        )}
      </div>
    </div>
  );
}
