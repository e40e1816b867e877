import { MantineProvider } from "@mantine/core";
import { Notifications } from "@mantine/notifications";
import { QueryClientProvider } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { getConsole } from "../../shared/api/console.ts";
import { ApiError } from "../../shared/api/endpoint.ts";
import { createQueryClient, useApi } from "../data/api.ts";
import { LinkProvider } from "../data/link-provider.tsx";
import { StagesContext } from "../twin/stages-context.ts";
import { onDemand } from "../ui/on-demand.tsx";
import { cssVariables, theme } from "../ui/theme.ts";
import { Banners } from "./banners.tsx";
import { Pages } from "./pages.tsx";
import classes from "./shell.module.css";
import { TopBar } from "./top-bar.tsx";

const CONSOLE_PERIOD_MS = 5000;

const SignIn = onDemand(async () => (await import("../pages/connect/sign-in.tsx")).SignIn);

function Shell(): ReactNode {
  const { error, isFetched, isSuccess } = useApi(getConsole, {}, { refetchInterval: CONSOLE_PERIOD_MS });
  // A refetch clears the error of a query that never had an answer, which must not unmount the form.
  const [refused, setRefused] = useState(false);
  const isRefusal = error instanceof ApiError && (error.status === 401 || error.status === 403);
  if (refused ? isSuccess : isRefusal) setRefused(!refused);

  if (!isFetched) return null;
  if (refused) return <SignIn />;
  return (
    <LinkProvider>
      <TopBar />
      <main className={classes.main}>
        <Banners />
        <Pages />
      </main>
    </LinkProvider>
  );
}

export function App(): ReactNode {
  const [queries] = useState(createQueryClient);
  const [stages] = useState(() => new Map());
  return (
    <MantineProvider theme={theme} cssVariablesResolver={cssVariables} defaultColorScheme="auto">
      <QueryClientProvider client={queries}>
        <Notifications position="bottom-right" limit={4} />
        <div className={classes.shell}>
          <StagesContext value={stages}>
            <Shell />
          </StagesContext>
        </div>
      </QueryClientProvider>
    </MantineProvider>
  );
}
