import { Anchor } from "@mantine/core";
import type { ReactNode } from "react";
import { inDays } from "../../shared/analysis/history-words.ts";
import { listDetail } from "../../shared/api/detail.ts";
import { useApi } from "../data/api.ts";
import { useAddressState } from "../ui/address-state.ts";
import { onDemand } from "../ui/on-demand.tsx";

const POLL_MS = 30_000;
/** The banner offers detail on demand only if it would keep this many times as many days. */
const LEAST_GAIN = 1.5;

const DetailDialog = onDemand(
  async () => (await import("../pages/detail/detail-dialog.tsx")).DetailDialog,
  () => null,
);

/** `?detail=1` shows the dialog over any page. */
export function DetailSwitch(): ReactNode {
  const [query, change] = useAddressState();
  return query.has("detail") && <DetailDialog onClose={() => change({ detail: "" })} />;
}

/** For the store's banner: what detail on demand would gain. */
export function DetailOffer(): ReactNode {
  const { now, "on-demand": then } = useApi(listDetail, {}, { refetchInterval: POLL_MS }).data?.days ?? {};
  const [, change] = useAddressState();
  if (!now || !then || then < LEAST_GAIN * now) return null;
  return (
    <>
      {" "}
      At this pace it keeps {inDays(now)} of history, and with detail on demand about {inDays(then)}.{" "}
      <Anchor component="button" inherit underline="always" onClick={() => change({ detail: 1 })}>
        Choose the detail
      </Anchor>
    </>
  );
}
