import { kindNamed } from "../../../../shared/protocol/registry.ts";
import type { GameIntake, SegmentIntake } from "../../intake.ts";
import { Pace } from "../pace.ts";
import { tiers } from "../recording/chunks.ts";
import type { Database } from "../sqlite/database.ts";

const MOST_SEGMENTS = 200;
const ENOUGH_CHUNKS = 10_000;
/** A chunk's row and its entries in the indexes, roughly. */
const ROW_BYTES = 300;
const GAME = "substr(session, 1, instr(session, '/') - 1)";

interface KindRow {
  game: string | null;
  kind: string | null;
  chunks: number;
  bytes: number;
  ms: number;
  storedAt: number;
}

/** The latest segments of live messages. Assets are left out, since each is stored only once. */
export async function readIntake(db: Database): Promise<SegmentIntake[]> {
  const oldestSql = "SELECT segment FROM chunks WHERE tier = ? ORDER BY id LIMIT 1";
  const oldestDetail = db.get<{ segment: number }>(oldestSql, tiers.detail)?.segment ?? -1;
  const listSql = "SELECT id, fromTime, toTime FROM segments WHERE id % 2 = 0 ORDER BY id DESC LIMIT ?";
  const segments: SegmentIntake[] = [];
  const pace = new Pace();
  let chunks = 0;
  for (const { id, ...times } of db.all<{ id: number; fromTime: number; toTime: number }>(listSql, MOST_SEGMENTS)) {
    if (chunks >= ENOUGH_CHUNKS || (id <= oldestDetail && segments.length > 0)) break;
    const rows = db.all<KindRow>(
      `SELECT ${GAME} AS game, kind, count(*) AS chunks, total(bytes) AS bytes, total(toT - fromT) AS ms,
       max(storedAt) AS storedAt FROM chunks WHERE segment = ? GROUP BY 1, 2`,
      id,
    );
    const segment = { ...times, games: new Map<string, GameIntake>(), otherBytes: 0 };
    for (const row of rows) addRow(segment, row);
    const summaries = db.all<{ game: string; bytes: number }>(
      `SELECT ${GAME} AS game, total(length(data)) AS bytes FROM summaries WHERE storedAt = ? GROUP BY 1`,
      rows[0]?.storedAt ?? 0,
    );
    for (const { game, bytes } of summaries) intakeOf(segment, game).bytes += bytes;
    chunks += rows.reduce((sum, row) => sum + row.chunks, 0);
    segments.push(segment);
    await pace.rest();
  }
  return segments;
}

function intakeOf({ games }: SegmentIntake, game: string): GameIntake {
  const intake = games.get(game) ?? { bytes: 0, detailBytes: 0, drawnMs: 0 };
  games.set(game, intake);
  return intake;
}

function addRow(segment: SegmentIntake, { game, kind, chunks, bytes: dataBytes, ms }: KindRow): void {
  const { tier, flow } = kindNamed(kind) ?? {};
  const bytes = dataBytes + chunks * ROW_BYTES;
  if (flow === "files") return;
  if (!game) {
    segment.otherBytes += bytes;
    return;
  }
  const intake = intakeOf(segment, game);
  intake.bytes += bytes;
  if (tier === "detail") intake.detailBytes += bytes;
  if (kind === "profile") intake.drawnMs += ms;
}
