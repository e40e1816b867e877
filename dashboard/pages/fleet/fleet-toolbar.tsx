import { NativeSelect, TextInput } from "@mantine/core";
import { Search } from "lucide-react";
import type { ReactNode } from "react";
import { choiceIn, useAddressState } from "../../ui/address-state.ts";
import { type CardSize, cardSizes } from "./card-layout.ts";
import classes from "./fleet.module.css";
import { shows, sorts } from "./fleet-query.ts";

const optionsOf = (choices: Record<string, { label: string }>) =>
  Object.entries(choices).map(([value, { label }]) => ({ value, label }));

interface ToolbarProps {
  games: string[];
  size: CardSize;
  /** Shown at the start of the toolbar. */
  children: ReactNode;
}

/** The Fleet page's filters and sorting. Every choice is kept in the address. */
export function FleetToolbar({ games, size, children }: ToolbarProps): ReactNode {
  const [query, change] = useAddressState();
  const setter = (name: string) => (event: { target: { value: string } }) =>
    change({ [name]: event.target.value, ...(name !== "sort" && name !== "size" && { after: "" }) });
  const game = query.get("game") ?? "";
  const gameOptions = [{ value: "", label: "All games" }, ...new Set([...games, game].filter(Boolean))];
  return (
    <div className={classes.toolbar}>
      {children}
      <TextInput
        flex="1 1 140px"
        maw={280}
        aria-label="Filter the devices"
        placeholder="Name, build or tag"
        leftSection={<Search size={14} />}
        value={query.get("q") ?? ""}
        onChange={setter("q")}
      />
      <NativeSelect aria-label="Game" maw={160} data={gameOptions} value={game} onChange={setter("game")} />
      <NativeSelect
        aria-label="Show"
        data={optionsOf(shows)}
        value={choiceIn(query, "show", Object.keys(shows))}
        onChange={setter("show")}
      />
      <NativeSelect
        aria-label="Sort"
        ml={{ sm: "auto" }}
        data={optionsOf(sorts)}
        value={choiceIn(query, "sort", Object.keys(sorts))}
        onChange={setter("sort")}
      />
      <NativeSelect aria-label="Card size" data={optionsOf(cardSizes)} value={size} onChange={setter("size")} />
    </div>
  );
}
