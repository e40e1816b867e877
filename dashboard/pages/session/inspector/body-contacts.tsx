import { Anchor } from "@mantine/core";
import { type ReactNode, useState } from "react";
import type { BodyFrame } from "../../../../shared/kinds/physics/body-frame.ts";
import { stepTimes } from "../../../../shared/kinds/physics/packed-physics.ts";
import type { BodyId, Contact } from "../../../../shared/kinds/physics.ts";
import type { Timeline } from "../../../../shared/timeline/timeline.ts";
import { INSTANT_MS } from "../../../../shared/timeline/track.ts";
import { slotOf } from "../../../../shared/world/family.ts";
import { formatCount, formatDuration, formatNumber } from "../../../ui/format.ts";
import { nameOf } from "./body-names.ts";
import classes from "./inspector.module.css";
import { useSelection } from "./inspector-address.ts";
import { Section } from "./value-rows.tsx";

/** A contact stays listed this long. A game may send it in only one step, which no one could read during playback. */
const RECENT_MS = 1000;
const MAX_SHOWN = 20;
const MAX_KEPT_ROWS = 5;
const ROW_PX = 24;

/** A link that selects another body. */
export function BodyLink({ step, id }: { step: BodyFrame; id: BodyId }): ReactNode {
  const { select } = useSelection();
  const slot = slotOf(step, id);
  const query = new URLSearchParams(location.search);
  query.set("body", JSON.stringify(id));
  return (
    <Anchor
      inherit
      href={`?${query}`}
      onClick={(event) => {
        if (event.ctrlKey || event.metaKey || event.shiftKey) return;
        event.preventDefault();
        select(id);
      }}
    >
      <bdi>{slot < 0 ? `Body ${id}` : nameOf(step, slot)}</bdi>
    </Anchor>
  );
}

/** The last contact with each other body, or with a fixture. It reads the messages, and so decodes no step. */
function recentContacts(timeline: Timeline, t: number, id: BodyId): Map<BodyId | undefined, Contact & { t: number }> {
  const last = new Map<BodyId | undefined, Contact & { t: number }>();
  for (const { value, t: firstT } of timeline.range("physics", t - RECENT_MS, t + INSTANT_MS)) {
    const times = "packed" in value ? stepTimes(value, firstT - (value.times[0] ?? 0) / 1000) : [];
    for (const contact of value.contacts ?? []) {
      if (contact.a !== id && contact.b !== id) continue;
      const contactT = "at" in contact ? (times[contact.at as number] ?? Infinity) : firstT;
      if (contactT <= t) last.set(contact.a === id ? contact.b : contact.a, { ...contact, t: contactT });
    }
  }
  return last;
}

export function BodyContacts({ timeline, step, id }: { timeline: Timeline; step: BodyFrame; id: BodyId }): ReactNode {
  const contacts = [...recentContacts(timeline, step.t, id)];
  // The list never shrinks, so that what is below it stands still.
  const [most, setMost] = useState(0);
  if (contacts.length > most) setMost(contacts.length);
  if (most === 0) return null;
  return (
    <Section title="Contacts">
      <div style={{ minHeight: Math.min(most, MAX_KEPT_ROWS) * ROW_PX }}>
        {contacts.length === 0 && (
          <div className={classes.contact}>
            <span>None in the last second</span>
          </div>
        )}
        {contacts.slice(0, MAX_SHOWN).map(([other, { t, impulse }]) => (
          <div key={JSON.stringify(other ?? null)} className={classes.contact}>
            {other === undefined ? <span>A fixture</span> : <BodyLink step={step} id={other} />}
            <span>
              {[
                impulse !== undefined && `impulse ${formatNumber(impulse)}`,
                t < step.t && `${formatDuration(step.t - t)} ago`,
              ]
                .filter(Boolean)
                .join(" · ")}
            </span>
          </div>
        ))}
        {contacts.length > MAX_SHOWN && (
          <p className={classes.remark}>{formatCount(contacts.length - MAX_SHOWN)} more</p>
        )}
      </div>
    </Section>
  );
}
