import { changesOf } from "../../../shared/kinds/watch.ts";
import { isJsonObject } from "../../../shared/protocol/fields.ts";
import type { PayloadOptions } from "../../../shared/protocol/payload.ts";
import { sessionPath } from "../../../shared/protocol/topics.ts";
import { groupOf } from "../../errors/grouping.ts";
import { readMessage } from "../../ingest/read-message.ts";
import type { BlockRecord } from "../../store/block.ts";
import type { StoredTable } from "../database/schema.ts";
import { type Cell, jsonCell, numberCell } from "./cells.ts";
import { numberCells } from "./numbers.ts";

interface RowSink {
  add(table: StoredTable, path: string, cells: Cell[]): void;
}

/** From `data.position` or `data` itself: `{x, y, z}`, or for the first also an array. */
function positionCells(data: unknown): Cell[] {
  if (!isJsonObject(data)) return [];
  const { position } = data;
  const point = isJsonObject(position) ? position : data;
  const cells = (Array.isArray(position) ? position.slice(0, 3) : [point.x, point.y, point.z]).map(numberCell);
  return cells[0] === undefined || cells[1] === undefined ? [] : cells;
}

export function addMessageRows(record: BlockRecord, options: PayloadOptions, sink: RowSink): void {
  const { id, t, address } = record;
  const { sender, payload } = readMessage(record.toMessage(), options);
  // It can be unreadable now only under lower limits than it was recorded with.
  if (!sender || !payload) return;
  const path = sessionPath({ game: sender.game, device: sender.device, session: address.session ?? "" });
  if (payload.kind === "event") {
    const { name, level = "info", data } = payload.value;
    const [x, y, z] = positionCells(data);
    sink.add("events", path, [t, id, name, level, jsonCell(data), x, y, z, ...numberCells(data)]);
    const group = level === "error" && groupOf(payload.value);
    if (group) sink.add("errors", path, [t, id, group.id, group.title, group.place, group.variant]);
  } else if (payload.kind === "watch") {
    for (const change of changesOf(payload.value, t))
      for (const [key, value] of Object.entries(change.values))
        sink.add("watch_values", path, [change.t, id, key, jsonCell(value), numberCell(value)]);
  } else if (payload.kind === "reported") {
    const { rev, status = "applied", values, error } = payload.value;
    sink.add("config_changes", path, [t, id, rev, status, jsonCell(values), error]);
  }
}
