import type { Api } from "../../shared/api/client.ts";
import { getCommand, sendCommand } from "../../shared/api/commands.ts";
import { deviceLayer } from "../../shared/api/config.ts";
import { getTwin } from "../../shared/api/devices.ts";
import { exportFrames } from "../../shared/api/profiles.ts";
import type { DeviceKey } from "../../shared/protocol/topics.ts";
import { until } from "./until.ts";

/** What an operator does with one device of a running console. `config` and `command` wait for its answer. */
export function operatorOf(api: Api, params: DeviceKey) {
  const twin = () => api(getTwin, { params });
  const session = async () => ({ ...params, session: (await twin()).session });
  return {
    twin,
    session,
    async config(values: Record<string, unknown>) {
      await api(deviceLayer.put, { params, body: { values } });
      await until("the device's report", async () => {
        const { desired, reported } = await twin().catch(() => ({ desired: null, reported: null }));
        return desired && desired.rev === reported?.rev;
      });
    },
    async command(name: string, args: Record<string, unknown> = {}) {
      const { id } = await api(sendCommand, { params, body: { name, args } });
      return (await api(getCommand, { params: { id }, query: { waitMs: 30_000 } })).result;
    },
    /** Resolves to a way to read columns of the session's frames, by the end of their heading, without empty cells. */
    async frames(query: { from?: number; to?: number } = {}) {
      const csv = await (await api(exportFrames, { params: await session(), query })).text();
      const [headings = [], ...rows] = csv.split("\n").map((line) => line.split(","));
      return (name: string): number[] => {
        const column = headings.findIndex((heading) => heading.endsWith(name));
        return rows.flatMap((row) => (row[column] ? Number(row[column]) : []));
      };
    },
  };
}
