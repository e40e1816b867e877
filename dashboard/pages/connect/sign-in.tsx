import { Button, Center, Code, Paper, PasswordInput, Stack, Text, Title } from "@mantine/core";
import { type ReactNode, type SyntheticEvent, useState } from "react";
import { REFUSED_LINK, signIn } from "../../../shared/api/access.ts";
import { api, describeError } from "../../data/api.ts";

function withoutRefusal(): string {
  const address = new URL(location.href);
  address.searchParams.delete(REFUSED_LINK);
  address.hash = "";
  return address.href;
}

/** Replaces the whole dashboard until the user has signed in to a shared console. */
export function SignIn({ notice, signedIn }: { notice?: string; signedIn: boolean }): ReactNode {
  const [typed, setTyped] = useState("");
  const [error, setError] = useState<string>();

  async function submit(event: SyntheticEvent): Promise<void> {
    event.preventDefault();
    const token = /[?&]token=([^&\s]+)/.exec(typed)?.[1] ?? typed;
    try {
      await api(signIn, { body: { token } });
      location.replace(withoutRefusal());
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
          {notice && (
            <Text size="sm" c="red" role="alert">
              {notice}
            </Text>
          )}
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
          {signedIn && (
            <Button variant="default" component="a" href={withoutRefusal()}>
              Go on with your earlier sign-in
            </Button>
          )}
        </Stack>
      </Paper>
    </Center>
  );
}
