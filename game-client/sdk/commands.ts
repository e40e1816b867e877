import type { Command } from "../../shared/kinds/command.ts";
import type { Manifest } from "../../shared/kinds/manifest.ts";
import { messageOf } from "./names.ts";
import type { CommandOptions, Schema } from "./options.ts";
import type { Channel } from "./orders.ts";
import { toJsonSchema, validate } from "./schemas/validate.ts";
import { toJson } from "./to-json.ts";

export type Commands = ReadonlyMap<string, CommandOptions & { args?: Schema }>;

export const toManifest = (config: Schema | undefined, commands: Commands, hasStorage: boolean): Manifest => ({
  config: toJsonSchema(config),
  commands: [...commands].map(([name, { description, args }]) => ({ name, description, args: toJsonSchema(args) })),
  dedupes: true,
  forgets: hasStorage ? undefined : true,
});

/** Runs a command whose id the uplink has stored, and sends its result. */
export async function runCommand({ id, name, args }: Command, commands: Commands, channel: Channel): Promise<void> {
  let json: string;
  try {
    const command = commands.get(name);
    if (!command) throw new Error(`This build has no command "${name}". It has: ${[...commands.keys()].join(", ")}.`);
    json = successJson({ id, name }, await command.run(validate(command.args, args ?? {})), channel);
  } catch (error) {
    json = JSON.stringify({ id, name, ok: false, error: messageOf(error) });
  }
  channel.send({ type: "result", t: channel.now(), id, json });
}

/** A command that ran has succeeded, so a return value that cannot be written as JSON is replaced by null. */
function successJson(command: Pick<Command, "id" | "name">, value: unknown, channel: Channel): string {
  try {
    return toJson({ ...command, ok: true, value: value ?? null }, channel);
  } catch (error) {
    channel.lose("unreadable", `The value of command "${command.name}" is left out (${messageOf(error)}).`);
    return JSON.stringify({ ...command, ok: true, value: null });
  }
}
