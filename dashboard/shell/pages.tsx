import { Button } from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
import { Compass } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { Link, matchRoute, type Parser, Route, useLocation, useRouter } from "wouter";
import { useConnected } from "../data/connection-context.ts";
import { routePathOf } from "../data/console-url.ts";
import { Empty } from "../ui/empty.tsx";
import { FaultBoundary } from "../ui/fault-boundary.tsx";
import { onDemand } from "../ui/on-demand.tsx";
import { Page } from "../ui/page.tsx";
import { fetchExploreMode } from "./explore-mode.ts";

const FleetPage = onDemand(async () => (await import("../pages/fleet/fleet-page.tsx")).FleetPage);
const SessionPage = onDemand(async () => (await import("../pages/session/session-page.tsx")).SessionPage);
const ConfigPage = onDemand(async () => (await import("../pages/config/config-page.tsx")).ConfigPage);
const SessionsPage = onDemand(async () => (await import("../pages/sessions/sessions-page.tsx")).SessionsPage);
const ComparePage = onDemand(async () => (await import("../pages/profiler/compare/compare-page.tsx")).ComparePage);
const ErrorsPage = onDemand(async () => (await import("../pages/errors/errors-page.tsx")).ErrorsPage);
const ExplorePage = onDemand(async () => {
  const { ExplorePage } = await import("../pages/explore/explore-page.tsx");
  fetchExploreMode();
  return ExplorePage;
});
const AlertsPage = onDemand(async () => (await import("../pages/alerts/alerts-page.tsx")).AlertsPage);
const TopicsPage = onDemand(async () => (await import("../pages/topics/topics-page.tsx")).TopicsPage);
const ConnectPage = onDemand(async () => (await import("../pages/connect/connect-page.tsx")).ConnectPage);

const routes = {
  "/": FleetPage,
  "/devices/:game/:device": SessionPage,
  "/sessions/:game/:device/:session": SessionPage,
  "/sessions": SessionsPage,
  "/config": ConfigPage,
  "/compare": ComparePage,
  "/errors": ErrorsPage,
  "/explore": ExplorePage,
  "/alerts": AlertsPage,
  "/topics": TopicsPage,
  "/connect": ConnectPage,
};

const routeAt = (parser: Parser, path: string) =>
  Object.entries(routes).find(([pattern]) => matchRoute(parser, pattern, path)[0]);

/** Fetches the code of the page at the address, while the shell still asks who is signed in. */
export function usePageAhead(): void {
  const { parser } = useRouter();
  useEffect(() => routeAt(parser, routePathOf(location))?.[1].preload(), [parser]);
}

/** Fetches a page's code while the pointer or the focus is on a link to it. */
function usePreloading(): void {
  const { parser } = useRouter();
  const connected = useConnected();
  const preload = ({ target }: Event): void => {
    const link = target instanceof Element ? target.closest("a") : null;
    // Preload only while connected, because a browser never retries a module that it could not fetch.
    if (link && connected) routeAt(parser, routePathOf(link))?.[1].preload();
  };
  useWindowEvent("pointerover", preload);
  useWindowEvent("focusin", preload);
}

function NotFound(): ReactNode {
  const home = (
    <Button component={Link} href="/">
      Go to the fleet
    </Button>
  );
  return (
    <Page title="Not found" fill>
      <Empty icon={Compass} title="There is no page at this address" action={home} />
    </Page>
  );
}

export function Pages(): ReactNode {
  const [path] = useLocation();
  const [pattern, page = NotFound] = routeAt(useRouter().parser, path) ?? [];
  usePreloading();
  // One `Route` serves all paths, so that a session's page keeps its state when its address becomes the device's.
  return (
    <FaultBoundary resetOn={path}>
      <Route path={pattern} component={page} />
    </FaultBoundary>
  );
}
