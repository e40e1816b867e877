import { z } from "zod";
import { type Evidence, type Finding, type Judge, judgeOf, malformed, type Ruling } from "../engine/referee.ts";
import { type Direction, directions, makeMove, newPosition, type Position, stateOf } from "./rules.ts";
import { type Config, configSchema, setBoardSchema } from "./schemas.ts";

/** Each lost move has eight outcomes to try: four directions, and a 2 or a 4. */
const MAX_BRIDGED_MOVES = 4;

// Loose about the tiles, so that an impossible one is shown beside the right one.
const boardSchema = z.object({
  seed: z.int32(),
  turn: z.int(),
  cols: z.int(),
  cells: z.array(z.number()),
  score: z.number(),
  state: z.string(),
  move: z.enum([...directions, "start", "resume", "setBoard"]),
  resumes: z.string().optional(),
});
type Board = z.output<typeof boardSchema>;

function picture({ cols, cells, score, turn, seed }: Position): string {
  const width = Math.max(4, ...cells.map((cell) => `${cell}`.length));
  const texts = cells.map((cell) => `${cell || "."}`.padStart(width));
  const rows = Array.from({ length: cells.length / cols }, (_, row) => texts.slice(row * cols, (row + 1) * cols));
  return [...rows.map((row) => row.join(" ")), `score ${score}`, `move ${turn} of seed ${seed}`].join("\n");
}

const same = (a: Position, b: Position): boolean =>
  a.seed === b.seed && a.turn === b.turn && a.score === b.score && a.cols === b.cols && `${a.cells}` === `${b.cells}`;

const compare = (expected: Position, actual: Position, fault: string): Finding =>
  same(expected, actual) ? {} : { fault, expected: picture(expected), actual: picture(actual) };

/** Checks each board against the one before it. */
export default async function* referee(evidence: Evidence): AsyncIterable<Ruling> {
  let previous: Board | undefined;
  let unusedBoards: Position[] | undefined;
  for (const claim of await evidence.claims("board")) {
    const { data: board, error } = boardSchema.safeParse(claim.payload);
    if (!board) return yield { claim, ...malformed(error) };
    let finding: Finding;
    if (board.move === "resume") finding = await checkResume(evidence, board);
    else if (board.move === "setBoard") {
      unusedBoards ??= await commandedBoards(evidence);
      finding = checkSetBoard(unusedBoards, board);
    } else if (board.move === "start" || claim.lostBefore === 0)
      finding = checkPlay(judgeOf(evidence, claim, configSchema, board.move === "start"), previous, board);
    else finding = bridge(previous, claim.lostBefore, board.move, board);
    yield { claim, ...finding };
    previous = board;
  }
}

function checkPlay(judge: Judge<Config>, previous: Position | undefined, board: Board): Finding {
  return judge(({ size, fourChance, winningTile }) => {
    const direction = directions.find((each) => each === board.move);
    if (direction && !previous) return { fault: "the session begins with a move, not with a board" };
    const expected =
      direction && previous
        ? makeMove(previous, direction, fourChance)?.position
        : newPosition(board.seed, size, fourChance);
    const what = direction ? `moving ${direction}` : "a new game";
    if (!expected)
      return { fault: `${what} changes nothing`, expected: previous && picture(previous), actual: picture(board) };
    const finding = compare(expected, board, `${what} cannot give this board`);
    const state = stateOf(expected, winningTile);
    if (finding.fault || state === board.state) return finding;
    return { fault: "the board's state is wrong", expected: state, actual: board.state };
  });
}

/** The tiles follow from the seed, so a few lost moves can be searched for, and a gap is no place to hide a cheat. */
function bridge(previous: Position | undefined, lost: number, last: Direction, board: Position): Finding {
  if (previous?.seed !== board.seed || lost > MAX_BRIDGED_MOVES) {
    return { unchecked: lost === 1 ? "the board before it was lost" : `the ${lost} boards before it were lost` };
  }
  const after = (positions: Position[], moves: readonly Direction[]): Position[] =>
    positions.flatMap((from) =>
      moves.flatMap((move) => [0, 1].flatMap((four) => makeMove(from, move, four)?.position ?? [])),
    );
  let reachable = [previous];
  for (let i = 0; i < lost; i++) reachable = after(reachable, directions);
  if (after(reachable, [last]).some((position) => same(position, board))) return {};
  const fault = `no moves in place of the ${lost} lost lead from the last board to this one`;
  return { fault, expected: `a board that follows from\n${picture(previous)}`, actual: picture(board) };
}

async function commandedBoards(evidence: Evidence): Promise<Position[] | undefined> {
  return (await evidence.commands())?.flatMap(({ name, args }) => {
    const board = name === "setBoard" ? setBoardSchema.safeParse(args).data : undefined;
    return board ? { ...board, cols: Math.sqrt(board.cells.length), seed: 0, turn: 0 } : [];
  });
}

/** Each command excuses one board. */
function checkSetBoard(unused: Position[] | undefined, board: Position): Finding {
  if (!unused) return { unchecked: "the commands of its time are not in the recording" };
  const index = unused.findIndex((commanded) => same({ ...commanded, seed: board.seed }, board));
  if (index < 0) return { fault: "no setBoard command asked for this board", actual: picture(board) };
  unused.splice(index, 1);
  return {};
}

async function checkResume(evidence: Evidence, board: Board): Promise<Finding> {
  const earlier = await (await evidence.session(board.resumes ?? ""))?.claims("board");
  const saved = earlier?.findLast(({ payload }) => payload.seed === board.seed && payload.turn === board.turn);
  const expected = boardSchema.safeParse(saved?.payload).data;
  if (!expected) return { unchecked: `it resumes a board of session ${board.resumes} that is not recorded` };
  return compare(expected, board, `the resumed board is not the one that session ${board.resumes} saved`);
}
