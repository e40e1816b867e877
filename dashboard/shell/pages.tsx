import { Button } from "@mantine/core";
import { Compass } from "lucide-react";
import { lazy, type ReactNode, Suspense } from "react";
import { Link, Route, Switch, useLocation } from "wouter";
import { Loading } from "../ui/answer.tsx";
import { Empty } from "../ui/empty.tsx";
import { FaultBoundary } from "../ui/fault-boundary.tsx";
import { Page } from "../ui/page.tsx";

const FleetPage = lazy(async () => ({ default: (await import("../pages/fleet/fleet-page.tsx")).FleetPage }));
const SessionPage = lazy(async () => ({ default: (await import("../pages/session/session-page.tsx")).SessionPage }));
const ConfigPage = lazy(async () => ({ default: (await import("../pages/config/config-page.tsx")).ConfigPage }));
const SessionsPage = lazy(async () => ({
  default: (await import("../pages/sessions/sessions-page.tsx")).SessionsPage,
}));
const ComparePage = lazy(async () => ({ default: (await import("../pages/profiler/compare-page.tsx")).ComparePage }));
const TopicsPage = lazy(async () => ({ default: (await import("../pages/topics/topics-page.tsx")).TopicsPage }));
const ConnectPage = lazy(async () => ({ default: (await import("../pages/connect/connect-page.tsx")).ConnectPage }));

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
      <Suspense fallback={<Loading />}>
        <Switch>
          <Route path="/" component={FleetPage} />
          <Route path="/devices/:game/:device" component={SessionPage} />
          <Route path="/sessions/:game/:device/:session" component={SessionPage} />
          <Route path="/sessions" component={SessionsPage} />
          <Route path="/config/*?" component={ConfigPage} />
          <Route path="/compare" component={ComparePage} />
          <Route path="/topics" component={TopicsPage} />
          <Route path="/connect" component={ConnectPage} />
          <Route component={NotFound} />
        </Switch>
      </Suspense>
    </FaultBoundary>
  );
}
