import { Button } from "@mantine/core";
import { SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useParams } from "wouter";
import { listDevices } from "../../../shared/api/devices.ts";
import {
  type DeviceKey,
  devicePath,
  isReplayId,
  type SessionKey,
  sessionPath,
} from "../../../shared/protocol/topics.ts";
import { useApi } from "../../data/api.ts";
import { deviceAddress } from "../../ui/addresses.ts";
import { Answer } from "../../ui/answer.tsx";
import { Empty } from "../../ui/empty.tsx";
import { Page } from "../../ui/page.tsx";
import { SessionLayout } from "./session-layout.tsx";
import { SessionProvider } from "./session-provider.tsx";
import { POLL_MS, useShownSession } from "./shown-session.ts";
import { useWatching } from "./use-watching.ts";

interface MissingProps {
  name: string;
  title: string;
  /** If given, the button leads to this device's page instead of the list of sessions. */
  device?: DeviceKey;
  children: ReactNode;
}

function Missing({ name, title, device, children }: MissingProps): ReactNode {
  const search = (
    <Button component={Link} href={device ? deviceAddress(device) : "/sessions"} variant="default">
      {device ? "Open the device's latest session" : "Search the sessions"}
    </Button>
  );
  return (
    <Page title={name} fill>
      <Empty icon={SearchX} title={title} action={search}>
        {children}
      </Empty>
    </Page>
  );
}

/** The page for a session's address, and for a device's, where it follows the device from session to session. */
export function SessionPage(): ReactNode {
  const { game = "", device = "", session: named } = useParams<Partial<SessionKey>>();
  const devices = useApi(listDevices, { query: { game, device } }, { forget: true, refetchInterval: POLL_MS });
  const [known] = devices.data ?? [];
  // A replayed device leaves the fleet when its replay ends. Its session remains, so the page keeps showing it.
  const hasPast = known !== undefined || (isReplayId(device) && devices.isSuccess);
  const { detail, none } = useShownSession({ game, device }, named ?? known?.session, !named && hasPast);
  const current = known?.session === detail.data?.session ? known : undefined;
  useWatching({ game, device }, !named || current !== undefined);

  if (named && none) {
    return (
      <Missing name={device} title="This session is not in the recording" device={known}>
        There is no session {sessionPath({ game, device, session: named })}. It may have been deleted or trimmed. If its
        device is offline, it appears here once that has sent it.
      </Missing>
    );
  }
  if (!named && devices.data && (none || !hasPast)) {
    return (
      <Missing name={device} title={`Waiting for ${devicePath({ game, device })}`}>
        {known
          ? "None of its sessions is in the recording. Its twin appears here with its next message."
          : "The console does not know this device. Its twin appears here with its first message."}
      </Missing>
    );
  }
  return (
    <Answer query={devices}>
      {() => (
        <Answer query={detail}>
          {(data) => (
            <SessionProvider key={sessionPath(data)} detail={data} current={current}>
              <SessionLayout current={current} />
            </SessionProvider>
          )}
        </Answer>
      )}
    </Answer>
  );
}
