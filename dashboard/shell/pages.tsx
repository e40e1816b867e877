import { Button } from "@mantine/core";
import { Compass } from "lucide-react";
import type { ReactNode } from "react";
import { Link, Route, Switch, useLocation } from "wouter";
import { Empty } from "../ui/empty.tsx";
import { FaultBoundary } from "../ui/fault-boundary.tsx";
import { onDemand } from "../ui/on-demand.tsx";
import { Page } from "../ui/page.tsx";

const FleetPage = onDemand(async () => (await import("../pages/fleet/fleet-page.tsx")).FleetPage);
const SessionPage = onDemand(async () => (await import("../pages/session/session-page.tsx")).SessionPage);
const ConfigPage = onDemand(async () => (await import("../pages/config/config-page.tsx")).ConfigPage);
const SessionsPage = onDemand(async () => (await import("../pages/sessions/sessions-page.tsx")).SessionsPage);
const ComparePage = onDemand(async () => (await import("../pages/profiler/compare/compare-page.tsx")).ComparePage);
const TopicsPage = onDemand(async () => (await import("../pages/topics/topics-page.tsx")).TopicsPage);
const ConnectPage = onDemand(async () => (await import("../pages/connect/connect-page.tsx")).ConnectPage);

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
  return (
    <FaultBoundary resetOn={path}>
      <Switch>
        <Route path="/" component={FleetPage} />
        <Route path="/devices/:game/:device" component={SessionPage} />
        <Route path="/sessions/:game/:device/:session" component={SessionPage} />
        <Route path="/sessions" component={SessionsPage} />
        <Route path="/config" component={ConfigPage} />
        <Route path="/compare" component={ComparePage} />
        <Route path="/topics" component={TopicsPage} />
        <Route path="/connect" component={ConnectPage} />
        <Route component={NotFound} />
      </Switch>
    </FaultBoundary>
  );
}
