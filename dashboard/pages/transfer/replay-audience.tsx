import { Stack } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import type { ReactNode } from "react";
import type { Selection } from "../../../shared/api/recordings.ts";
import { type Audience, getReplayAudience, type ReplayOptions } from "../../../shared/api/replays.ts";
import { describeError, useApi } from "../../data/api.ts";
import { formatCount } from "../../ui/format.ts";
import { Remark } from "./remark.tsx";

const MAX_NAMED = 5;
/** The page polls, because the console does not announce clients that come and go. */
const POLL_MS = 3000;
const TYPING_MS = 200;

function namesOf({ count, clients }: Audience): string {
  const named = clients.slice(0, MAX_NAMED).map(({ clientId, topic }) => `${clientId} (${topic})`);
  return `${named.join(", ")}${count > named.length ? ` and ${formatCount(count - named.length)} more` : ""}`;
}

interface AudienceProps {
  selection: Selection;
  options: Partial<ReplayOptions>;
  /** The replay goes to another broker. */
  isElsewhere: boolean;
}

function OwnAudience({ selection, options }: Omit<AudienceProps, "isElsewhere">): ReactNode {
  const wanted = JSON.stringify({ ...options, selection });
  const [asked] = useDebouncedValue(wanted, TYPING_MS);
  const { data, error } = useApi(
    getReplayAudience,
    { body: JSON.parse(asked) },
    { refetchInterval: POLL_MS, forget: true },
  );
  if (error) return <Remark tone="warn">{describeError(error)}</Remark>;
  if (!data || asked !== wanted) return <Remark tone="dimmed">Looking for subscribers…</Remark>;
  const { reached, withoutPrefix } = data;
  return (
    <>
      {reached.count > 0 ? (
        <Remark tone="warn">These subscribers will get the old messages: {namesOf(reached)}.</Remark>
      ) : (
        <Remark tone="dimmed">No subscriber will get these messages.</Remark>
      )}
      {options.prefix && withoutPrefix.count > 0 && (
        <Remark tone="dimmed">Without the prefix they would reach {namesOf(withoutPrefix)}.</Remark>
      )}
    </>
  );
}

/** Who would get a replay's messages. */
export function ReplayAudience({ isElsewhere, ...replay }: AudienceProps): ReactNode {
  const { prefix } = replay.options;
  return (
    <Stack role="status" aria-label="Subscribers" gap={4}>
      {isElsewhere ? (
        <Remark tone={prefix ? "dimmed" : "warn"}>
          The console cannot see who subscribes on that broker.
          {!prefix && " Without a prefix, live devices there may act on the old messages."}
        </Remark>
      ) : (
        <OwnAudience {...replay} />
      )}
    </Stack>
  );
}
