import { List, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import type { Findings } from "../../../../shared/api/profiles.ts";

/** Lists what the findings checked, and what they could not. */
export function Checks({ checked, unchecked }: Pick<Findings, "checked" | "unchecked">): ReactNode {
  const lists = Object.entries({ Checked: checked, "Not checked": unchecked }).filter(([, items]) => items.length > 0);
  return lists.map(([title, items]) => (
    <Stack key={title} gap={2} c="dimmed">
      <Text size="xs" fw={600}>
        {title}
      </Text>
      <List size="xs" aria-label={title} listStyleType="disc">
        {items.map((item) => (
          <List.Item key={item}>{item}</List.Item>
        ))}
      </List>
    </Stack>
  ));
}
