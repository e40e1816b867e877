import { ZoneTree } from "../../../../shared/analysis/zone-tree.ts";
import { type BodyFrame, toPlainPhysics } from "../../../../shared/kinds/physics/body-frame.ts";
import type { FrameBatch } from "../../../../shared/kinds/profile/frame-batch.ts";
import type { JsonObject } from "../../../../shared/protocol/fields.ts";

// Packed telemetry as values that a viewer can plot.

// The fields that a channel's first value may lack.
const vector = { x: 0, y: 0, z: 0 };
export const FRAME_SAMPLE = {
  ...{ t: 0, ms: 0, cpuMs: 0, gpuMs: 0 },
  zones: [{ name: "", ms: 0 }],
  counters: [{ name: "", value: 0 }],
};
export const STEP_SAMPLE = {
  ...{ t: 0, step: 0 },
  bodies: [
    {
      id: "",
      parent: "",
      shape: "",
      label: "",
      position: vector,
      angle: 0,
      rotation: { ...vector, w: 0 },
      velocity: vector,
    },
  ],
  contacts: [{ a: "", b: "", point: vector, impulse: 0 }],
};

export function framesOf(batch: FrameBatch): (JsonObject & { t: number })[] {
  const measured = (value = Number.NaN): number | undefined => (Number.isNaN(value) ? undefined : value);
  const columns = [...batch.counters];
  const tree = new ZoneTree();
  return Array.from(batch.t, (t, i) => {
    const counters = columns.map(([name, values]) => ({ name, value: measured(values[i]) }));
    return {
      t,
      ms: batch.ms[i],
      cpuMs: measured(batch.cpuMs[i]),
      gpuMs: measured(batch.gpuMs[i]),
      zones: tree.addFrame(batch, i).map(({ name, frameMs }) => ({ name, ms: frameMs })),
      counters: counters.filter(({ value }) => value !== undefined),
    };
  });
}

export function stepOf(frame: BodyFrame): JsonObject & { t: number } {
  const { step, bodies, contacts = [] } = toPlainPhysics(frame);
  return {
    ...{ t: frame.t, step },
    bodies: bodies.map((body) => ({ ...body, id: String(body.id), parent: body.parent?.toString() })),
    contacts: contacts.map((contact) => ({ ...contact, a: contact.a?.toString(), b: contact.b?.toString() })),
  };
}
