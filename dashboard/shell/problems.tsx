import { Button } from "@mantine/core";
import { useDisclosure, useFocusReturn } from "@mantine/hooks";
import { CircleCheck, CircleHelp, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { listProblems } from "../../shared/api/problems.ts";
import { useApi } from "../data/api.ts";
import { useConnected } from "../data/connection-context.ts";
import { plural } from "../ui/format.ts";
import { onDemand } from "../ui/on-demand.tsx";

const ProblemsDrawer = onDemand(
  async () => (await import("./problems-drawer.tsx")).ProblemsDrawer,
  () => null,
);

export function ProblemsButton(): ReactNode {
  const answer = useApi(listProblems);
  const problems = answer.data ?? [];
  const isKnown = useConnected() && answer.isSuccess;
  const Icon = problems.length > 0 ? TriangleAlert : isKnown ? CircleCheck : CircleHelp;
  const [opened, { open, close }] = useDisclosure();
  useFocusReturn({ opened });
  const any = problems.length > 0;
  return (
    <>
      <Button
        size="compact-xs"
        h={26}
        fw={500}
        variant={any ? "light" : "subtle"}
        color={any ? "yellow" : "gray"}
        leftSection={<Icon size={14} />}
        onClick={open}
      >
        {any ? plural(problems.length, "problem") : isKnown ? "No problems" : "Problems"}
      </Button>
      {opened && <ProblemsDrawer problems={problems} onClose={close} />}
    </>
  );
}
