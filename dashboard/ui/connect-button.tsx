import { Button } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "wouter";

/** The next step on a page that no game has filled yet. */
export const ConnectButton = (): ReactNode => (
  <Button component={Link} href="/connect">
    Connect your game
  </Button>
);
