import { Anchor, Button, Code, Group, Stack, Text } from "@mantine/core";
import { QrCode } from "lucide-react";
import { type ReactNode, useState } from "react";
import { renderSVG } from "uqr";
import { createToken } from "../../../shared/api/access.ts";
import { isLoopback } from "../../../shared/api/hosts.ts";
import { type DeviceKey, devicePath } from "../../../shared/protocol/topics.ts";
import { api, showError } from "../../data/api.ts";
import { useCanOperate } from "../../data/console.ts";
import { FirstMessage } from "./first-message.tsx";

interface PhoneProps {
  /** The console's HTTP address. */
  origin: string;
  auth: boolean;
  games: string[];
}

/** Opens a bundled game here or, by a QR code with a token pinned to a new device, on a phone. */
export function Phone({ origin, auth, games }: PhoneProps): ReactNode {
  const [invited, setInvited] = useState<DeviceKey & { path: string }>();
  const canOperate = useCanOperate();

  async function invite(game: string): Promise<void> {
    const device = `phone-${Math.random().toString(36).slice(2, 8)}`;
    const { token } = await api(createToken, { body: { role: "device", game, device, name: "QR code" } });
    setInvited({ game, device, path: `/play/${game}/?${new URLSearchParams({ device, token })}` });
  }

  return (
    <Stack gap="sm">
      <Group gap="xs">
        {games.map((game) =>
          auth ? (
            <Button
              key={game}
              variant="default"
              leftSection={<QrCode size={14} />}
              disabled={!canOperate}
              onClick={() => invite(game).catch(showError)}
            >
              QR code for {game}
            </Button>
          ) : (
            <Button key={game} variant="default" component="a" href={`/play/${game}/`} target="_blank">
              Play {game}
            </Button>
          ),
        )}
      </Group>
      {isLoopback(new URL(origin).hostname) && (
        <Text size="xs" c="dimmed">
          Only this machine can reach this address. For phones, start the console with <Code>--host 0.0.0.0</Code>.
        </Text>
      )}
      {invited && (
        <Group align="start">
          <img
            src={`data:image/svg+xml,${encodeURIComponent(renderSVG(origin + invited.path, { border: 4 }))}`}
            alt={`QR code that joins ${invited.game} as ${invited.device}`}
            width={200}
            height={200}
            style={{ borderRadius: 6 }}
          />
          <Stack gap="xs" flex="1 1 160px">
            <Text size="sm">
              Scan it with one phone. Its token is for the device {invited.device} alone; make another code for the
              next.
            </Text>
            <Anchor href={origin + invited.path} target="_blank" size="sm">
              Open it on this machine
            </Anchor>
            <FirstMessage key={devicePath(invited)} game={invited.game} device={invited.device} />
          </Stack>
        </Group>
      )}
    </Stack>
  );
}
