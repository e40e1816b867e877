import { hash } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { CommandForm, Forms } from "../../shared/api/config.ts";
import { controlLimits } from "../../shared/config/limits.ts";
import { propertiesOf, type Schema, schemaReader } from "../../shared/config/schema.ts";
import type { Manifest } from "../../shared/kinds/manifest.ts";
import { upTopic } from "../../shared/protocol/topics.ts";
import type { Problems } from "../problems.ts";
import type { DeviceState } from "./devices.ts";

const MAX_SHARED = 64;
const MAX_BUILDS_IN_FORMS = 8;

/** What a build accepts. An absent part accepts anything. */
export interface Accepts {
  /** Equal manifests have the same id. */
  id?: string;
  config?: Schema;
  commands?: Map<string, CommandForm>;
}

const ANYTHING: Accepts = {};

/** Reads each manifest once. Devices of one build share the result, so work can be done once per build. */
export class Manifests {
  readonly #byManifest = new WeakMap<Manifest, Accepts>();
  readonly #byText = new LRUCache<string, Accepts>({ max: MAX_SHARED });
  readonly #problems: Problems;

  constructor(problems: Problems) {
    this.#problems = problems;
  }

  of(device: DeviceState | undefined): Accepts {
    if (!device?.manifest) return ANYTHING;
    const accepts = this.#byManifest.get(device.manifest) ?? this.#read(device, device.manifest);
    this.#byManifest.set(device.manifest, accepts);
    return accepts;
  }

  /** The keys and commands of all these devices. Where builds differ, the one with the most devices wins. */
  formsOf(cohorts: readonly { sample: DeviceState; count: number }[]): Forms {
    const counts = new Map<Accepts, number>();
    for (const { sample, count } of cohorts) counts.set(this.of(sample), (counts.get(this.of(sample)) ?? 0) + count);
    const builds = [...counts].sort(([, a], [, b]) => b - a).slice(0, MAX_BUILDS_IN_FORMS);
    const configs = builds.flatMap(([{ config }]) => config ?? []);
    const commands = new Map<string, CommandForm>();
    for (const [build] of builds) {
      for (const [name, form] of build.commands ?? []) if (!commands.has(name)) commands.set(name, form);
    }
    return { config: configs.length > 0 ? configs.reduce(withKeysOf) : undefined, commands: [...commands.values()] };
  }

  #read(device: DeviceState, { config, commands }: Manifest): Accepts {
    const manifest = { config, commands };
    const text = JSON.stringify(manifest);
    if (text.length > controlLimits.maxManifestChars) {
      const fault = `The manifest is longer than ${controlLimits.maxManifestChars} characters, so it gives no forms and no checks. Shorten it.`;
      this.#problems.report(upTopic(device, "manifest"), fault);
      return ANYTHING;
    }
    const accepts = this.#byText.get(text) ?? { id: hash("sha1", text), ...readManifest(manifest) };
    this.#byText.set(text, accepts);
    return accepts;
  }
}

function readManifest({ config, commands }: Manifest): Accepts {
  const read = schemaReader();
  return {
    config: config && read(config),
    commands: commands && new Map(commands.map((form) => [form.name, { ...form, args: form.args && read(form.args) }])),
  };
}

function withKeysOf(schema: Schema, other: Schema): Schema {
  const [fields, others] = [propertiesOf(schema), propertiesOf(other)];
  if (others.size === 0 || schema.type?.includes("object") === false) return schema;
  for (const [key, field] of others) {
    const known = fields.get(key);
    fields.set(key, known ? withKeysOf(known, field) : field);
  }
  return { ...schema, allOf: undefined, properties: Object.fromEntries(fields) };
}
