import { Button, Group, Stack, Text, Title } from "@mantine/core";
import { Bookmark, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { type CommandRequest, sendCommands } from "../../../shared/api/commands.ts";
import { type CommandForm as Form, getForms } from "../../../shared/api/config.ts";
import { controlLimits } from "../../../shared/config/limits.ts";
import { propertiesOf } from "../../../shared/config/schema.ts";
import { formatValue } from "../../../shared/config/values.ts";
import { useApi, useApiMutation } from "../../data/api.ts";
import { useCanOperate } from "../../data/console.ts";
import { Answer } from "../../ui/answer.tsx";
import { plural } from "../../ui/format.ts";
import { CommandForm } from "./command-form.tsx";
import { CommandLog } from "./command-log.tsx";
import { usePresets } from "./presets.tsx";

const MAX_BUTTONS = 100;

/** Who gets a command: the listed devices, those with a tag or, with neither, all devices of the game. */
interface Target {
  game: string;
  tag?: string;
  devices?: string[];
}

interface Opened {
  /** Absent for a command that is typed by name. */
  form?: Form;
  request: CommandRequest;
  preset?: string;
}

const takesArguments = ({ args }: Form): boolean =>
  args !== undefined && (propertiesOf(args).size > 0 || args.type?.includes("object") === false);

/** Buttons, forms and presets for the commands of some devices, and what became of the last ones. */
export function CommandConsole({ target, reach }: { target: Target; reach: number }): ReactNode {
  const { game, tag, devices } = target;
  const device = devices?.length === 1 ? devices[0] : undefined;
  const [opened, setOpened] = useState<Opened>();
  const forms = useApi(getForms, { params: { game }, query: { tag, device } });
  const presets = usePresets(game);
  const send = useApiMutation(sendCommands);
  const disabled = !useCanOperate();
  const run = (request: CommandRequest): void => send.mutate({ params: { game }, body: { ...request, tag, devices } });
  const skipped = send.data?.skipped ?? [];

  /** For one device, a press sends at once. For several, a form first says how many it will reach. */
  function press(next: Opened, complete: boolean): void {
    if (complete && device) run(next.request);
    else setOpened(next);
  }
  const blank = (name: string): CommandRequest => ({ name, args: {}, ttlMs: controlLimits.defaultTtlMs });

  return (
    <Stack gap="xs">
      <Answer query={forms}>
        {({ commands }) => (
          <Group gap={6} role="group" aria-label="Commands">
            {commands.slice(0, MAX_BUTTONS).map((form) => (
              <Button
                key={form.name}
                variant={opened?.form?.name === form.name && !opened.preset ? "light" : "default"}
                maw="100%"
                title={form.description?.slice(0, 1000)}
                disabled={disabled}
                onClick={() => press({ form, request: blank(form.name) }, !takesArguments(form))}
              >
                {form.name}
                {takesArguments(form) || !device ? "…" : ""}
              </Button>
            ))}
            {presets.all.map(({ label, command }) => (
              <Button
                key={label}
                variant={opened?.preset === label ? "light" : "default"}
                maw="100%"
                leftSection={<Bookmark size={13} />}
                title={`${command.name} ${formatValue(command.args ?? {})}`}
                disabled={disabled}
                onClick={() =>
                  setOpened({
                    form: commands.find(({ name }) => name === command.name),
                    request: command,
                    preset: label,
                  })
                }
              >
                {label}…
              </Button>
            ))}
            <Button variant="subtle" disabled={disabled} onClick={() => setOpened({ request: blank("") })}>
              {commands.length > 0 ? "By name…" : "Send a command by name…"}
            </Button>
          </Group>
        )}
      </Answer>
      {opened && (
        <CommandForm
          key={`${opened.preset}/${opened.form?.name}`}
          {...{ presets, ...opened }}
          sendLabel={device ? "Send" : `Send to ${plural(reach, "device")}`}
          sending={send.isPending}
          onSend={run}
          onClose={() => setOpened(undefined)}
        >
          {opened.preset && (
            <Button
              variant="subtle"
              color="red"
              leftSection={<Trash2 size={13} />}
              onClick={() => {
                presets.remove(opened.preset ?? "");
                setOpened(undefined);
              }}
            >
              Delete preset
            </Button>
          )}
        </CommandForm>
      )}
      {presets.undoLine}
      {send.data?.longAway && (
        <Text size="xs" c="dimmed">
          Not sent to {plural(send.data.longAway, "device")} long away.
        </Text>
      )}
      {skipped[0] && (
        <Text size="xs" c="yellow" role="status">
          Not sent to {plural(skipped.length, "device")}, such as {skipped[0].device}: {skipped[0].reason}.
        </Text>
      )}
      <Title order={2} fz="sm" mt={4}>
        Sent lately
      </Title>
      <CommandLog game={game} device={device} />
    </Stack>
  );
}
