import { MantineProvider } from "@mantine/core";
import { Notifications } from "@mantine/notifications";
import { QueryClientProvider } from "@tanstack/react-query";
import { type ReactNode, useEffect, useState } from "react";
import { Router } from "wouter";
import { REFUSED_LINK } from "../../shared/api/access.ts";
import { getConsole } from "../../shared/api/console.ts";
import { ApiError } from "../../shared/api/endpoint.ts";
import { createQueryClient, useApi } from "../data/api.ts";
import { ConnectionProvider } from "../data/connection-provider.tsx";
import { BASE_PATH } from "../data/console-url.ts";
import { StagesContext } from "../twin/stages-context.ts";
import { onDemand } from "../ui/on-demand.tsx";
import { cssVariables, theme } from "../ui/theme.ts";
import { Banners } from "./banners.tsx";
import { CatchingUp } from "./catching-up.tsx";
import { CodeAhead } from "./code-ahead.ts";
import { keepFocus } from "./keep-focus.ts";
import { Pages, usePageAhead } from "./pages.tsx";
import classes from "./shell.module.css";
import { TopBar } from "./top-bar.tsx";

const CONSOLE_PERIOD_MS = 5000;

const SignIn = onDemand(async () => (await import("../pages/connect/sign-in.tsx")).SignIn);

const LINK_NOTICES = new Map([
  ["401", "That link is wrong or revoked. Ask an operator for a new one."],
  ["403", "That link holds a device's token, which cannot sign in."],
  ["429", "Too many wrong tokens came from this address. Open the link again in a minute."],
]);
const SIGNED_OUT = "You have been signed out, or your token was revoked.";

function Shell(): ReactNode {
  // This is kept in state, because a refetch clears the query's error, and that must not unmount the sign-in form.
  const [refused, setRefused] = useState(false);
  const refetchInterval = refused ? false : CONSOLE_PERIOD_MS;
  const { data, error, isFetched, isSuccess } = useApi(getConsole, {}, { refetchInterval });
  const isRefusal = error instanceof ApiError && [401, 403, 429].includes(error.status);
  if (refused ? isSuccess : isRefusal) setRefused(!refused);
  const linkNotice = LINK_NOTICES.get(new URLSearchParams(location.search).get(REFUSED_LINK) ?? "");
  usePageAhead();

  if (!isFetched) return null;
  if (refused || linkNotice) return <SignIn notice={linkNotice ?? (data && SIGNED_OUT)} signedIn={isSuccess} />;
  return (
    <ConnectionProvider>
      <TopBar />
      <main className={classes.main}>
        <Banners />
        <Pages />
      </main>
      <CatchingUp />
      <CodeAhead />
    </ConnectionProvider>
  );
}

export function App(): ReactNode {
  const [queries] = useState(createQueryClient);
  const [stages] = useState(() => new Map());
  useEffect(keepFocus, []);
  return (
    <MantineProvider theme={theme} cssVariablesResolver={cssVariables} defaultColorScheme="auto">
      <QueryClientProvider client={queries}>
        <Notifications position="bottom-right" limit={4} />
        <div className={classes.shell}>
          <StagesContext value={stages}>
            <Router base={BASE_PATH}>
              <Shell />
            </Router>
          </StagesContext>
        </div>
      </QueryClientProvider>
    </MantineProvider>
  );
}
