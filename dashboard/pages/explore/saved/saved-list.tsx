import { Anchor, Button, Drawer, Group, Stack, Text, TextInput } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Bookmark, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import {
  deleteSavedQuery,
  getSavedQuery,
  listSavedQueries,
  putSavedQuery,
} from "../../../../shared/api/saved-queries.ts";
import { api, showError, useApi, useApiMutation } from "../../../data/api.ts";
import { useCanOperate } from "../../../data/console.ts";
import { Ago } from "../../../ui/ago.tsx";
import { Answer } from "../../../ui/answer.tsx";
import { Empty } from "../../../ui/empty.tsx";
import { IconButton } from "../../../ui/icon-button.tsx";
import { UndoLine } from "../../../ui/undo-line.tsx";

const SEARCH_FROM = 10;

function Queries({ game: shown, onOpen }: { game?: string; onOpen(): void }): ReactNode {
  const answer = useApi(listSavedQueries);
  const canOperate = useCanOperate();
  const [search, setSearch] = useState("");
  const remove = useMutation({
    async mutationFn(name: string) {
      const query = await api(getSavedQuery, { params: { name } });
      await api(deleteSavedQuery, { params: { name } });
      return query;
    },
    onError: showError,
  });
  const restore = useApiMutation(putSavedQuery, { onSuccess: remove.reset });
  const deleted = remove.data;
  return (
    <Stack gap="xs">
      {deleted && (
        <UndoLine
          pending={restore.isPending}
          onUndo={() => restore.mutate({ params: { name: deleted.name }, body: deleted })}
        >
          Deleted {deleted.name}.
        </UndoLine>
      )}
      <Answer query={answer}>
        {(queries) => (
          <>
            {queries.length === 0 && (
              <Empty icon={Bookmark} title="No query is saved yet">
                {canOperate ? "Ask with Chart or SQL, then press Save." : "An operator can save one."} The page's
                address is always a link to what it shows.
              </Empty>
            )}
            {(queries.length >= SEARCH_FROM || search) && (
              <TextInput
                aria-label="Search"
                placeholder="Search"
                value={search}
                onChange={({ target }) => setSearch(target.value)}
              />
            )}
            {queries
              .filter(({ name }) => name.toLowerCase().includes(search.toLowerCase()))
              .map(({ name, game, savedAt }) => (
                <Group key={name} wrap="nowrap" justify="space-between">
                  <div style={{ minWidth: 0, overflowWrap: "anywhere" }}>
                    <Anchor
                      component={Link}
                      size="sm"
                      href={`/explore?${new URLSearchParams({ saved: name, ...(shown && { game: shown }) })}`}
                      onClick={onOpen}
                    >
                      {name}
                    </Anchor>
                    <Text size="xs" c="dimmed">
                      {game ? `Chart of ${game}` : "SQL"}, saved <Ago unixMs={savedAt} />
                    </Text>
                  </div>
                  {canOperate && (
                    <IconButton
                      icon={Trash2}
                      label={`Delete ${name}`}
                      onClick={() => remove.isPending || remove.mutate(name)}
                    />
                  )}
                </Group>
              ))}
          </>
        )}
      </Answer>
    </Stack>
  );
}

/** The saved queries. SQL opens under the current `game`, and a chart opens under its own. */
export function SavedList({ game }: { game?: string }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button variant="default" leftSection={<Bookmark size={14} />} onClick={() => setOpen(true)}>
        Saved
      </Button>
      <Drawer opened={isOpen} position="right" size="sm" title="Saved queries" onClose={() => setOpen(false)}>
        <Queries game={game} onOpen={() => setOpen(false)} />
      </Drawer>
    </>
  );
}
