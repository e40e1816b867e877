import { Button } from "@mantine/core";
import { CircleAlert } from "lucide-react";
import { Component, type ReactNode } from "react";
import { Empty } from "./empty.tsx";

interface Props {
  /** The children get another try when this changes. */
  resetOn?: string;
  children: ReactNode;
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
    if (!this.state.error) return this.props.children;
    const reload = (
      <Button variant="default" onClick={() => location.reload()}>
        Reload
      </Button>
    );
    return (
      <Empty icon={CircleAlert} title="This view could not be shown" action={reload}>
        {this.state.error.message}
      </Empty>
    );
  }
}
