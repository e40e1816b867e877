import { Button, Center, Code, Paper, PasswordInput, Stack, Text, Title } from "@mantine/core";
import { type ReactNode, type SyntheticEvent, useState } from "react";
import { signIn } from "../../../shared/api/access.ts";
import { api, describeError } from "../../data/api.ts";

/** Stands in for the whole dashboard until a shared console knows who is looking. */
export function SignIn(): ReactNode {
  const [typed, setTyped] = useState("");
  const [error, setError] = useState<string>();

  async function submit(event: SyntheticEvent): Promise<void> {
    event.preventDefault();
    const token = /[?&]token=([^&\s]+)/.exec(typed)?.[1] ?? typed;
    try {
      await api(signIn, { body: { token } });
      location.reload();
    } catch (refusal) {
      setError(describeError(refusal as Error));
    }
  }

  return (
    <Center component="main" mih="100dvh" p="md">
      <Paper component="form" onSubmit={submit} withBorder p="xl" w={420} maw="100%">
        <Stack>
          <Title order={1} size="h3">
            Sign in to Playtwin
          </Title>
          <Text size="sm">
            This console is shared. Its first start printed an operator link, and an operator can make you a token with{" "}
            <Code>playtwin token create</Code>.
          </Text>
          <PasswordInput
            label="Token or link"
            value={typed}
            onChange={(event) => setTyped(event.currentTarget.value)}
            error={error}
            autoFocus
          />
          <Button type="submit" disabled={!typed.trim()}>
            Sign in
          </Button>
        </Stack>
      </Paper>
    </Center>
  );
}
