import { useQueries } from "@tanstack/react-query";
import { CircleX, Hourglass, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { getAsset } from "../../../../shared/api/assets.ts";
import { ApiError } from "../../../../shared/api/endpoint.ts";
import { api } from "../../../data/api.ts";
import { useSession } from "../../../data/session-context.ts";
import type { Tone } from "../../../ui/status.tsx";
import classes from "./inspector.module.css";

/** A one-sentence note about a body. */
export const Note = ({
  icon: Icon,
  tone,
  children,
}: {
  icon: LucideIcon;
  tone: Tone;
  children: ReactNode;
}): ReactNode => (
  <p className={classes.note}>
    <Icon size={13} color={`var(--pt-${tone})`} />
    <span>{children}</span>
  </p>
);

export interface UsedAsset {
  /** Such as "model", or "texture map". */
  use: string;
  name: string;
}

/** Asks why an asset cannot be used. Resolves to null if the console has it. */
async function faultOf(game: string, name: string, signal: AbortSignal): Promise<ApiError | null> {
  try {
    await (await api(getAsset, { params: { game, name }, signal })).body?.cancel();
    return null;
  } catch (error) {
    if (error instanceof ApiError) return error;
    throw error;
  }
}

/** Names those of a body's assets that are lacking or were refused. */
export function AssetNotes({ assets }: { assets: UsedAsset[] }): ReactNode {
  const game = useSession((state) => state.key.game);
  const distinct = [...new Map(assets.map((asset) => [asset.name, asset])).values()];
  const faults = useQueries({
    queries: distinct.map(({ name }) => ({
      queryKey: ["assets", "fault", game, name],
      queryFn: ({ signal }: { signal: AbortSignal }) => faultOf(game, name, signal),
    })),
  });
  return distinct.map(({ use, name }, i) => {
    const fault = faults[i]?.data;
    const short = name.slice(0, 8);
    if (!fault) return null;
    return fault.status === 404 ? (
      <Note key={name} icon={Hourglass} tone="warn">
        Its {use} (<span title={name}>{short}</span>) is lacking: the console has not received it yet.
      </Note>
    ) : (
      <Note key={name} icon={CircleX} tone="bad">
        Its {use} cannot be used. {fault.message.replace(name, short)}
      </Note>
    );
  });
}
