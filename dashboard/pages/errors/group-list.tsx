import type { ReactNode } from "react";
import { Link } from "wouter";
import type { ErrorGroup } from "../../../shared/api/errors.ts";
import { useAddressState } from "../../ui/address-state.ts";
import { formatCount } from "../../ui/format.ts";
import { useRowsInTurn } from "../../ui/use-later.ts";
import classes from "./errors.module.css";
import { GroupFacts } from "./group-facts.tsx";

const BAR = { width: 3, step: 4, height: 24 };

function Trend({ counts }: { counts: number[] }): ReactNode {
  const most = Math.max(1, ...counts);
  const bars = counts.map((count, i) => {
    const height = count === 0 ? 0 : Math.max(2, (BAR.height * count) / most);
    return `M${i * BAR.step} ${BAR.height}v${-height}h${BAR.width}v${height}z`;
  });
  return (
    <svg className={classes.trend} width={counts.length * BAR.step} height={BAR.height} role="img">
      <title>{`${formatCount(counts.reduce((sum, count) => sum + count, 0))} in the time of the trend`}</title>
      <path d={bars.join("")} />
    </svg>
  );
}

export function GroupList({
  groups,
  game,
  chosen,
}: {
  groups: ErrorGroup[];
  game: string;
  chosen?: string;
}): ReactNode {
  const [address] = useAddressState();
  const shown = useRowsInTurn(groups);
  const addressOf = (group: string): string =>
    `/errors?${new URLSearchParams({ ...Object.fromEntries(address), game, group })}`;
  // An older link may have the group's id from before its source maps were uploaded.
  const current =
    groups.find(({ id }) => id === chosen) ?? groups.find(({ unmapped }) => unmapped.includes(chosen ?? ""));
  return (
    <ul className={classes.rows} aria-label="Error groups">
      {shown.map((group) => (
        <li key={group.id}>
          <Link href={addressOf(group.id)} className={classes.group} aria-current={group === current || undefined}>
            <span className={classes.words}>
              <span className={classes.title}>{group.title}</span>
              {group.place && <span className={classes.place}>{group.place}</span>}
              <GroupFacts group={group} />
            </span>
            <Trend counts={group.trend} />
            <span className={classes.count}>{formatCount(group.count)}×</span>
          </Link>
        </li>
      ))}
    </ul>
  );
}
