import { compareSides } from "../../../shared/analysis/measures/compare-sides.ts";
import { queryLimits } from "../../../shared/api/query.ts";
import { Regrouper } from "../../errors/regrouper.ts";
import type { Remote } from "../../rpc/protocol.ts";
import type { ConsoleFunctions, TableFunctions } from "../protocol.ts";
import { answerOf } from "./answers.ts";
import { checkSql } from "./guard.ts";
import { Indexer } from "./indexer.ts";
import { QueryRunner } from "./query-runner.ts";
import { isDamage, TablesFile } from "./tables-file.ts";
import { readRows } from "./values.ts";

/** The console's main thread passes on a piece in one go. */
const PIECE_BYTES = 256 * 1024;

export async function openTables(source: Remote<ConsoleFunctions>): Promise<(signal: AbortSignal) => TableFunctions> {
  const setup = await source.call("setup");
  const file = await new TablesFile(setup).open();
  const writing = await file.connect();
  const indexer = new Indexer(file, writing, setup);
  const regrouper = new Regrouper(writing, source);
  // Each query holds one of Node's four threads. One is left for indexing, and users cannot hold up the console's own.
  const [users, own] = [new QueryRunner(file, 2), new QueryRunner(file, 1)];

  return (signal) => ({
    async *update(running) {
      try {
        yield* indexer.update(source);
        await regrouper.update();
        if (running) await indexer.noteRunning(running);
      } catch (error) {
        if (isDamage(error as Error)) file.discard();
        throw error;
      }
    },
    async *ask({ sql, timeoutMs = queryLimits.timeoutMs }, format) {
      const pieces = await users.run(signal, timeoutMs, async (connection) => {
        await checkSql(connection, sql);
        return answerOf(connection, sql, format, file.scratch);
      });
      const answer = Buffer.concat(pieces.splice(0));
      for (let at = 0; at < answer.length; at += PIECE_BYTES) yield answer.subarray(at, at + PIECE_BYTES);
    },
    rows: (sql, parameters) =>
      own.run(signal, queryLimits.timeoutMs, (connection) => readRows(connection, sql, parameters)),
    compare: (game, query) =>
      users.run(signal, queryLimits.timeoutMs, (connection) =>
        compareSides(game, query, (sql) => readRows(connection, sql)),
      ),
    async settle() {
      await writing.run("CHECKPOINT");
    },
  });
}
