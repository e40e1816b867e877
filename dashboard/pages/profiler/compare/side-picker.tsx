import { Fieldset, Group, MultiSelect, SegmentedControl, Select, Stack } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { type ReactNode, useState } from "react";
import { formatSide, type NamedSession, parseSide, type Side } from "../../../../shared/analysis/compare/side.ts";
import { listRevisions } from "../../../../shared/api/profiles.ts";
import { lengthMsOf, type Session } from "../../../../shared/api/sessions.ts";
import { useApi } from "../../../data/api.ts";
import { formatDateTime, formatDuration, plural } from "../../../ui/format.ts";
import { NumberInput } from "../../../ui/number-input.tsx";
import { useSessionSearch } from "../../sessions/session-search.ts";

const TYPING_MS = 200;
const FOUND_SESSIONS = 300;
const KINDS = [
  { value: "build", label: "Build" },
  { value: "rev", label: "Config revision" },
  { value: "session", label: "Sessions" },
];

/** A side that cannot be read is shown as unset; the comparison's answer says what is wrong with it. */
function readSide(text: string): Side | undefined {
  try {
    return parseSide(text);
  } catch {
    return undefined;
  }
}

const idOf = ({ device, session }: NamedSession): string => `${device}/${session}`;

interface PickerProps {
  title: string;
  game: string;
  sessions: Session[];
  value: string;
  onChange(side: string): void;
}

interface SecondsProps {
  label: string;
  placeholder: string;
  ms?: number;
  onChange(ms: number | undefined): void;
}

/** Reports its value only when the field is left, so that no comparison runs on a half-typed number. */
function SecondsField({ ms, onChange, ...field }: SecondsProps): ReactNode {
  const [seconds, setSeconds] = useState(ms === undefined ? undefined : ms / 1000);
  return (
    <NumberInput
      {...field}
      value={seconds}
      onChange={setSeconds}
      onKeyDown={(event) => event.key === "Enter" && event.currentTarget.blur()}
      onBlur={({ currentTarget }) =>
        currentTarget.checkValidity() && onChange(seconds && Math.max(0, Math.round(seconds * 1000)))
      }
    />
  );
}

function SessionsPicker({
  title,
  game,
  sessions,
  chosen,
  onChange,
}: Omit<PickerProps, "value"> & { chosen: NamedSession[] }): ReactNode {
  const set = (named: NamedSession[]): void =>
    onChange(named.length > 0 ? formatSide({ by: "session", sessions: named }) : "");
  const [typed, setTyped] = useState("");
  const [search] = useDebouncedValue(typed.trim(), TYPING_MS);
  const { answer } = useSessionSearch({ game, search, limit: FOUND_SESSIONS }, [], { enabled: search !== "" });
  const found = search ? (answer.data?.filter(({ kinds }) => kinds.includes("profile")) ?? []) : sessions;
  const offered = new Set(found.map(idOf));
  const details = new Map([...sessions, ...found].map((session) => [idOf(session), session]));
  const known = new Map<string, NamedSession>([...found, ...chosen].map((session) => [idOf(session), session]));
  function describe(id: string): string {
    const one = details.get(id);
    const facts = one
      ? [one.build, ...one.tags.slice(0, 3), formatDateTime(one.startedAt), formatDuration(lengthMsOf(one))]
      : [];
    return [one?.name, id, ...facts].filter(Boolean).join(" · ");
  }
  const [only] = chosen.length === 1 ? chosen : [];
  const end = (name: "from" | "to", label: string, placeholder: string): ReactNode =>
    only && (
      <SecondsField
        key={`${idOf(only)} ${only[name]}`}
        label={label}
        placeholder={placeholder}
        ms={only[name]}
        onChange={(ms) => {
          const changed = { ...only, [name]: ms };
          // If one end is moved past the other, that other end is cleared.
          const crossed = (changed.from ?? 0) >= (changed.to ?? Infinity);
          set([crossed ? { ...changed, [name === "from" || changed.to === 0 ? "to" : "from"]: undefined } : changed]);
        }}
      />
    );
  return (
    <>
      <MultiSelect
        aria-label={`${title} sessions`}
        placeholder="Add a session"
        searchable
        searchValue={typed}
        onSearchChange={setTyped}
        nothingFoundMessage={
          answer.isFetching || search !== typed.trim() ? "Searching…" : "No profiled session matches"
        }
        data={[...known.keys()].map((id) => ({ value: id, label: details.get(id)?.name || id }))}
        filter={({ options }) =>
          options.filter((option) => "value" in option && offered.has(option.value)).slice(0, 100)
        }
        renderOption={({ option }) => describe(option.value)}
        value={[...new Set(chosen.map(idOf))]}
        onChange={(ids) => set(ids.flatMap((id) => known.get(id) ?? []))}
      />
      {only && (
        <Group gap={8} grow>
          {end("from", "From (s)", "Start")}
          {end("to", "To (s)", "End")}
        </Group>
      )}
    </>
  );
}

export function SidePicker({
  title,
  game,
  sessions,
  value,
  onChange,
  ofFrames,
}: PickerProps & { ofFrames: boolean }): ReactNode {
  const side = readSide(value);
  const [wanted, setWanted] = useState<string>(side?.by ?? "build");
  const kinds = KINDS.filter((one) => ofFrames || one.value !== "session");
  const kind = kinds.find((one) => one.value === (side?.by ?? wanted))?.value ?? "build";
  const revisions = useApi(listRevisions, { params: { game } }, { enabled: kind === "rev" });
  const counts = new Map<string, number>(
    kind === "rev" ? revisions.data?.map(({ rev, sessions }) => [rev, sessions]) : [],
  );
  for (const { build } of kind === "build" ? sessions : []) if (build) counts.set(build, (counts.get(build) ?? 0) + 1);
  const name = side && side.by !== "session" ? side.name : undefined;
  const noun = kind === "rev" ? "config revision" : "build";

  return (
    <Fieldset legend={title} p="sm" pt={4} miw={0}>
      <Stack gap={8}>
        <SegmentedControl
          aria-label={`${title} by`}
          data={kinds}
          value={kind}
          onChange={(by) => {
            setWanted(by);
            onChange("");
          }}
        />
        {kind === "session" ? (
          <SessionsPicker
            title={title}
            game={game}
            sessions={sessions}
            chosen={side?.by === "session" ? side.sessions : []}
            onChange={onChange}
          />
        ) : (
          <Select
            aria-label={`${title} ${noun}`}
            placeholder={`Choose a ${noun}`}
            nothingFoundMessage={`No ${ofFrames ? "profiled " : ""}session has such a ${noun}`}
            searchable
            data={[...new Set([...counts.keys(), ...(name ? [name] : [])])]}
            renderOption={({ option }) => `${option.value} · ${plural(counts.get(option.value) ?? 0, "session")}`}
            value={name ?? null}
            onChange={(chosen) => onChange(chosen ? `${kind}:${chosen}` : "")}
          />
        )}
      </Stack>
    </Fieldset>
  );
}
