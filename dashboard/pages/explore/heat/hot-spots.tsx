import type { ReactNode } from "react";
import type { HeatCell } from "../../../../shared/heat/cells.ts";
import { type Band, bandOf } from "../../../../shared/heat/scale.ts";
import { holds } from "../../../../shared/heat/spread.ts";
import { isOfFrames } from "../../../../shared/heat/sql.ts";
import classes from "./heat.module.css";
import { formatPlace, formatShare, measureWords } from "./heat-words.ts";
import type { HeatMap } from "./use-heat-map.ts";

interface SpotsProps {
  map: HeatMap;
  spots: HeatCell[];
  bands: Band[];
  chosen?: HeatCell;
  onChoose(cell: HeatCell): void;
  onPoint(cell: HeatCell | undefined): void;
}

export function HotSpots({ map, spots, bands, chosen, onChoose, onPoint }: SpotsProps): ReactNode {
  const { measure } = map.question;
  const words = measureWords[measure];
  return (
    <ol className={classes.rows} aria-label="Hot spots">
      {spots.map((spot, i) => (
        // Keyed by rank, so that the focus stays in the list when the heat is refreshed.
        <li key={i}>
          <button
            type="button"
            className={classes.row}
            aria-current={spot === chosen || undefined}
            onClick={() => onChoose(spot)}
            onPointerEnter={() => onPoint(spot)}
            onPointerLeave={() => onPoint(undefined)}
            onFocus={() => onPoint(spot)}
            onBlur={() => onPoint(undefined)}
          >
            <span className={classes.rank} style={{ borderColor: bandOf(bands, spot.value)?.color }}>
              {i + 1}
            </span>{" "}
            <b>{words.value(spot.value)}</b>{" "}
            <span className={classes.dim}>
              {isOfFrames(measure) ? `over ${words.count(spot.count)}` : formatShare(spot.count, map.count)}
            </span>{" "}
            <span className={classes.end}>
              {!holds(map.core, spot.middle, map.margin) && "far off: "}
              {formatPlace(spot, map.grid)}
            </span>
          </button>
        </li>
      ))}
    </ol>
  );
}
