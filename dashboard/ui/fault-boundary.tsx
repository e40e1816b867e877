import { Button } from "@mantine/core";
import { useDidUpdate } from "@mantine/hooks";
import { CircleAlert, WifiOff } from "lucide-react";
import { Component, type ReactNode } from "react";
import { useConnected } from "../data/connection-context.ts";
import { Empty } from "./empty.tsx";

interface Props {
  /** The children get another try when this changes. */
  resetOn?: string;
  children: ReactNode;
}

function Fault({ error }: { error: Error }): ReactNode {
  const connected = useConnected();
  // A browser never retries a module that it could not fetch, so only a reload gets it.
  useDidUpdate(() => {
    if (connected) location.reload();
  }, [connected]);
  if (!connected) return <Empty icon={WifiOff} title="This view opens when the console is back" />;
  const reload = (
    <Button variant="default" onClick={() => location.reload()}>
      Reload
    </Button>
  );
  return (
    <Empty icon={CircleAlert} title="This view could not be shown" action={reload}>
      {error.message}
    </Empty>
  );
}

/** Keeps a fault in one page or panel, such as code that could not be fetched, from blanking the rest. */
export class FaultBoundary extends Component<Props, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override componentDidUpdate(before: Props): void {
    if (this.state.error && before.resetOn !== this.props.resetOn) this.setState({ error: undefined });
  }

  override render(): ReactNode {
    return this.state.error ? <Fault error={this.state.error} /> : this.props.children;
  }
}
