import { NativeSelect, Paper, SimpleGrid, Stack, Table, Text, Title } from "@mantine/core";
import { type ReactNode, useState } from "react";
import type { Addresses } from "../../../shared/api/console.ts";
import { isLoopback } from "../../../shared/api/hosts.ts";
import { useConsole } from "../../data/console.ts";
import { CONSOLE_URL, WEBSOCKET_URL } from "../../data/console-url.ts";
import { Loading } from "../../ui/answer.tsx";
import { Page } from "../../ui/page.tsx";
import { Copyable } from "./copyable.tsx";
import { OwnGame } from "./own-game.tsx";
import { Phone } from "./phone.tsx";
import { TokenList } from "./token-list.tsx";

function Section({ title, hint, children }: { title: string; hint: string; children: ReactNode }): ReactNode {
  return (
    <Paper component="section" withBorder p="md" bg="var(--pt-surface)" miw={0}>
      <Title order={2} size="h5">
        {title}
      </Title>
      <Text size="xs" c="dimmed" mb="sm">
        {hint}
      </Text>
      {children}
    </Paper>
  );
}

/** The console's addresses and this page's, which may be a proxy's. Those that other computers can use come first. */
function choicesOf(known: Addresses[]): Addresses[] {
  const isLocal = ({ http }: Addresses): number => Number(isLoopback(new URL(http).hostname));
  const own = known[0]?.mqtt ?? "";
  // Behind a proxy, the page's host name does not lead to a TCP port that listens only on loopback.
  const isBehindProxy = known.every(isLocal) && !isLoopback(location.hostname);
  const mqtt = isBehindProxy ? own : own.replace(/\/\/.*:/, `//${location.hostname}:`);
  const here = { http: CONSOLE_URL, ws: WEBSOCKET_URL, mqtt };
  return [here, ...known.filter(({ http }) => http !== here.http)].sort((a, b) => isLocal(a) - isLocal(b));
}

export function ConnectPage(): ReactNode {
  const about = useConsole();
  const [chosen, setChosen] = useState<string>();
  const choices = choicesOf(about?.addresses ?? []);
  const addresses = choices.find(({ http }) => http === chosen) ?? choices[0];
  if (!about || !addresses) return <Loading />;

  const chooser = choices.length > 1 && (
    <NativeSelect
      aria-label="The address that devices use"
      data={choices.map(({ http }) => http)}
      value={addresses.http}
      onChange={(event) => setChosen(event.currentTarget.value)}
    />
  );
  return (
    <Page title="Connect" actions={chooser}>
      <SimpleGrid cols={{ base: 1, md: 2 }} maw={1400} style={{ alignItems: "start" }}>
        <Section title="Add your game" hint="Paste a snippet and run it. Its twin appears with the first message.">
          <OwnGame addresses={addresses} auth={about.auth} />
        </Section>
        <Stack miw={0}>
          <Section title="Try a bundled game" hint="Each uses the same SDK as yours would.">
            <Phone origin={addresses.http} auth={about.auth} games={about.games} />
          </Section>
          <Section title="Addresses" hint="For any client of MQTT 5, 3.1.1 or 3.1.">
            <Table
              fz="xs"
              withRowBorders={false}
              horizontalSpacing={0}
              verticalSpacing={2}
              data={{
                body: [
                  ["TCP", <Copyable key="tcp" label="TCP address" text={addresses.mqtt} />],
                  ["WebSocket", <Copyable key="ws" label="WebSocket address" text={addresses.ws} />],
                ],
              }}
            />
          </Section>
          {about.auth && about.role === "operator" && (
            <Section title="Tokens" hint="A viewer sees everything and changes nothing. A link is shown only once.">
              <TokenList origin={addresses.http} />
            </Section>
          )}
        </Stack>
      </SimpleGrid>
    </Page>
  );
}
