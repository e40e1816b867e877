import { beforeAll, describe, expect, test, vi } from "vitest";
import { gatherEvidence } from "../../cli/referee/evidence.ts";
import { hear } from "../../cli/referee/hearing.ts";
import { Game2048 } from "../../game-client/2048/game.ts";
import { directions } from "../../game-client/2048/rules.ts";
import { bundledGames, type RefereedGame } from "../../game-client/bundled-games.ts";
import { Slingshot } from "../../game-client/slingshot/game.ts";
import { planInFrames } from "../../game-client/slingshot/planner.ts";
import { hashOf } from "../../game-client/slingshot/rules/run.ts";
import { playBotSession } from "../support/bot-session.ts";
import { operator, type Recorded, recordings, sourceOf } from "../support/memory-twin.ts";

vi.mock("playtwin/sdk", () => import("../support/memory-twin.ts"));

const deviceOptions = { url: "mqtt://unused" };
const recorded = (session: string): Recorded => recordings.get(session) as Recorded;
const played: Record<RefereedGame, Recorded[]> = { 2048: [], slingshot: [] };

const verdictOf = async (game: RefereedGame, session: Recorded) =>
  hear((await bundledGames[game].referee()).default, await gatherEvidence(sourceOf(session)));

// biome-ignore lint/suspicious/noExplicitAny: a cheat may reach any field.
type Payload = any;

/** Alters one of the messages that `choose` accepts, and expects the referee to stop at exactly that one. */
async function expectCaught(
  game: RefereedGame,
  sessions: Recorded[],
  choose: (payload: Payload) => boolean,
  alter: (payload: Payload) => void,
) {
  let tried = 0;
  for (const [n, honest] of sessions.entries()) {
    const session = structuredClone(honest);
    const targets = session.messages.filter(({ payload }) => choose(payload));
    const target = targets[n % targets.length];
    if (!target) continue;
    alter(target.payload);
    const { divergence } = await verdictOf(game, session);
    expect(divergence).toMatchObject({ kind: target.kind, seq: target.seq, t: target.t });
    tried++;
  }
  expect(tried).toBeGreaterThan(0);
}

const without = (session: Recorded, kind: string, ...seqs: number[]): Recorded => ({
  ...session,
  messages: structuredClone(
    session.messages.filter((message) => message.kind !== kind || !seqs.includes(message.seq ?? -1)),
  ),
});

beforeAll(async () => {
  for (let seed = 0; seed < 1000; seed++) {
    const game = seed % 100 === 0 ? "slingshot" : "2048";
    played[game].push(recorded(await playBotSession(game, deviceOptions, operator, seed)));
  }
}, 180_000);

test("1,000 honest bot sessions, with config changes and commands, raise no alarm", async () => {
  for (const game of ["2048", "slingshot"] as const) {
    for (const session of played[game]) expect(await verdictOf(game, session)).toMatchObject({ outcome: "honest" });
  }
});

describe("2048", () => {
  const isMove = (board: Payload) => directions.includes(board.move);
  const some = () => played[2048].slice(0, 60);

  /** A session without meddling, in which every board but the first is a move. */
  function plainSession(moves: number, save?: ConstructorParameters<typeof Game2048>[1]) {
    let clockMs = 0;
    const game = new Game2048({ ...deviceOptions, now: () => clockMs }, save);
    const play = (count: number): void => {
      for (let made = 0, i = 0; made < count; i++, clockMs += 10) if (game.move(directions[i % 4])) made++;
      clockMs += 10;
    };
    play(moves);
    return { game, play, session: recorded(game.twin.session) };
  }

  test.each<[string, (board: Payload) => boolean, (board: Payload) => void]>([
    ["a doubled tile", isMove, (board) => (board.cells[board.cells.findIndex(Boolean)] *= 2)],
    ["a missing spawn", isMove, (board) => (board.cells[board.spawn.index] = 0)],
    ["a higher score", isMove, (board) => (board.score += 4)],
    ["a spawn said to be elsewhere", isMove, (board) => board.spawn.index++],
    ["a slide that never was", isMove, (board) => board.slides.push({ from: 0, to: 1 })],
    ["a resume in mid-game", isMove, (board) => (board.move = "resume")],
    ["another seed", isMove, (board) => board.seed++],
    ["a false win", (board) => isMove(board) && Math.max(...board.cells) < 16, (board) => (board.state = "won")],
    ["a better start", (board) => board.move === "start", (board) => (board.cells[0] = 512)],
    ["a board that nobody set", isMove, (board) => (board.move = "setBoard")],
    ["a board other than the one set", (board) => board.move === "setBoard", (board) => (board.cells[8] = 8)],
    ["a board without its seed", isMove, (board) => delete board.seed],
  ])("%s is caught at its move", (_, choose, alter) => expectCaught("2048", some(), choose, alter));

  test("a game that ignores the config it reported is caught at its next move", async () => {
    const { game, play, session } = plainSession(0);
    await operator.config({ fourChance: 1 });
    play(3);
    game.config = { ...game.config, fourChance: 0 };
    play(3);
    expect((await verdictOf("2048", session)).divergence).toMatchObject({ kind: "board", seq: 4 });

    // Had a report been lost there, it might have been the one that allowed it.
    await operator.config({ fourChance: 0 });
    await operator.config({ fourChance: 1 });
    expect(await verdictOf("2048", without(session, "reported", 2))).toMatchObject({ outcome: "incomplete" });
  });

  test("a few lost boards are bridged, many are left unchecked, and neither hides a cheat", async () => {
    const { session } = plainSession(20);
    expect(await verdictOf("2048", without(session, "board", 5, 6, 7))).toMatchObject({
      outcome: "honest",
      checked: 18,
    });
    const longGap = without(session, "board", 5, 6, 7, 8, 9, 10);
    expect(await verdictOf("2048", longGap)).toMatchObject({ outcome: "incomplete", unchecked: [{ seq: 11 }] });
    const doubleScore = (board: Payload) => (board.score += 1000);
    await expectCaught("2048", [without(session, "board", 5, 6)], (board) => board.turn === 7, doubleScore);
    await expectCaught("2048", [longGap], (board) => board.turn === 15, doubleScore);
  });

  test("a reload is followed into the session before it, so an edited save is caught", async () => {
    const { game } = plainSession(10);
    const save = { position: game.position, session: game.twin.session };
    expect(await verdictOf("2048", plainSession(3, save).session)).toMatchObject({ outcome: "honest", checked: 4 });
    const edited = plainSession(3, { ...save, position: { ...save.position, score: 9000 } });
    expect((await verdictOf("2048", edited.session)).divergence).toMatchObject({ seq: 0 });
    const orphan = plainSession(3, { ...save, session: "deleted" });
    expect(await verdictOf("2048", orphan.session)).toMatchObject({ outcome: "incomplete", checked: 3 });
  });

  test("another reload does not make an edited save honest, but a new game does", async () => {
    const saveOf = ({ game }: ReturnType<typeof plainSession>) => ({
      position: game.position,
      session: game.twin.session,
    });
    const reloadedTwice = (from: ReturnType<typeof plainSession>) =>
      plainSession(2, saveOf(plainSession(2, saveOf(from)))).session;
    const first = plainSession(10);
    const save = saveOf(first);
    expect(await verdictOf("2048", reloadedTwice(first))).toMatchObject({ outcome: "honest" });
    const edited = plainSession(3, { ...save, position: { ...save.position, score: 9000 } });
    expect((await verdictOf("2048", reloadedTwice(edited))).divergence?.reason).toMatch(
      /resumes a game that broke the rules/,
    );
    const orphan = plainSession(3, { ...save, session: "deleted" });
    expect(await verdictOf("2048", reloadedTwice(orphan))).toMatchObject({ outcome: "incomplete" });
    edited.game.restart();
    expect(await verdictOf("2048", reloadedTwice(edited))).toMatchObject({ outcome: "honest" });
  });

  test("a save cannot vouch for itself, and a new game does not excuse the boards lost before it", async () => {
    const { game, play, session } = plainSession(8);
    const looped = plainSession(3, { position: game.position, session: "itself" });
    for (const { payload } of looped.session.messages) if (payload.resumes) payload.resumes = looped.game.twin.session;
    expect(await verdictOf("2048", looped.session)).toMatchObject({ outcome: "incomplete" });
    game.restart();
    play(2);
    expect(await verdictOf("2048", without(session, "board", 7, 8))).toMatchObject({ outcome: "incomplete" });
  });
});

describe("a 2048 that sends no seed", () => {
  const isMove = (board: Payload) => directions.includes(board.move);
  const keeping = (...fields: string[]): Recorded[] =>
    played[2048].slice(0, 60).map(({ messages, commands }) => ({
      commands,
      messages: messages.map((message) => {
        const payload = Object.fromEntries(fields.map((field) => [field, message.payload[field]]));
        return message.kind === "board" ? { ...message, payload } : message;
      }),
    }));
  const some = () => keeping("cols", "cells", "score", "move", "spawn");
  const typed = (...boards: object[]): Recorded => ({
    commands: [],
    messages: boards.map((board, seq) => ({ kind: "board", seq, t: seq, payload: { cols: 2, ...board } })),
  });

  test("is honest with any of the optional fields", async () => {
    for (const session of [...some(), ...keeping("cols", "cells"), ...keeping("cols", "cells", "score", "state")]) {
      expect(await verdictOf("2048", session)).toMatchObject({ outcome: "honest" });
    }
    const loose = typed(
      { cells: [2, "2", null, ""], score: null, move: "" },
      { cells: [2, 2, 0, 0], move: "up", score: 0 },
      { cells: [4, 0, 0, 2], move: "Left", score: 4, spawn: null },
      { cells: [0, 4, 2, 0], move: "again", score: 0 },
    );
    expect(await verdictOf("2048", loose)).toMatchObject({ outcome: "honest", checked: 4 });
  });

  test.each<[string, (board: Payload) => void]>([
    ["a tile four times its worth", (board) => (board.cells[board.cells.findIndex(Boolean)] *= 4)],
    ["a missing spawn", (board) => (board.cells[board.spawn.index] = 0)],
    ["a spawn said to be elsewhere", (board) => board.spawn.index++],
    ["a higher score", (board) => (board.score += 4)],
    ["a jump with no move", (board) => Object.assign(board, { move: null, score: board.score + 9000 })],
    ["a board that is not square", (board) => board.cols++],
  ])("%s is caught at its move", (_, alter) => expectCaught("2048", some(), isMove, alter));

  test("a config binds from its report on, and not before", async () => {
    const session = typed({ cells: [2, 2, 0, 0] }, { cells: [4, 2, 0, 0] }, { cells: [2, 0, 4, 2] });
    session.messages.push({ kind: "reported", t: 1.5, payload: { values: { fourChance: 1 } } });
    session.messages[2].payload.move = "down";
    expect((await verdictOf("2048", session)).divergence).toMatchObject({
      seq: 2,
      expected: expect.stringMatching(/one new 4$/),
    });
  });

  test("a gap and a start in mid-game are unchecked, and the next move is not", async () => {
    const boards = [[8, 8, 0, 0], [], [32, 0, 0, 2], [32, 2, 2, 0], [64, 2, 2, 2]].map((cells) => ({ cells }));
    const verdict = await verdictOf("2048", without(typed(...boards), "board", 1));
    expect(verdict).toMatchObject({ checked: 1, unchecked: [{ seq: 0 }, { seq: 2 }], divergence: { seq: 4 } });
  });
});

describe("slingshot", () => {
  const named = (name: string) => (event: Payload) => event.name === name;
  const shotBy = (side: string) => (event: Payload) =>
    event.name === "shot" && event.data.unit > 3 === (side === "enemy");
  const some = () => played.slingshot.slice(0, 4);
  const moveUnit = ({ data }: Payload) => {
    data.run.units[0].x += 0.001;
    data.hash = hashOf(data.run);
  };

  test.each<[string, (event: Payload) => boolean, (event: Payload) => void]>([
    ["a unit moved by 1 mm under a fitting hash", named("turn"), moveUnit],
    ["a wrong hash", named("turn"), ({ data }) => (data.hash = "0".repeat(64))],
    ["a stronger attack, which no hash covers", named("turn"), ({ data }) => data.run.units[1].attack++],
    ["an impossible impulse", shotBy("player"), ({ data }) => (data.impulse.x = 200_000)],
    ["a shot out of turn", shotBy("player"), ({ data }) => data.unit++],
    ["a misnumbered shot", named("shot"), ({ data }) => data.turn++],
    ["a tame enemy", shotBy("enemy"), ({ data }) => (data.impulse = { x: 1, y: 0 })],
    [
      "a weakened enemy",
      (event) => named("enter")(event) && event.data.run.phase === "fight",
      ({ data }) => (data.run.units[3].hp = 1),
    ],
    [
      "a resume in mid-run",
      named("turn"),
      (event) => Object.assign(event, { name: "resume" }, { data: { ...event.data, resumes: "gone" } }),
    ],
    ["a path that is not on the map", named("enter"), ({ data }) => (data.slot = 7)],
    ["a rule that no config set", named("tune"), ({ data }) => (data.run.tuning.shootPower = 39.5)],
  ])("%s is caught at its event", (_, choose, alter) => expectCaught("slingshot", some(), choose, alter));

  test("a lost shot leaves its turn unchecked, and a later cheat is still caught", async () => {
    const turnsOf = (session: Recorded) => session.messages.filter(({ payload }) => payload.name === "turn");
    const honest = played.slingshot.find((session) => turnsOf(session).length > 1) as Recorded;
    const [first, second] = turnsOf(honest).map(({ seq }) => seq ?? 0);
    const session = without(honest, "event", first - 1);
    expect(await verdictOf("slingshot", session)).toMatchObject({ outcome: "incomplete", unchecked: [{ seq: first }] });
    moveUnit(turnsOf(session)[1].payload);
    expect((await verdictOf("slingshot", session)).divergence).toMatchObject({ seq: second });
  });

  test("a reload is followed into the session before it, so an edited save is caught", async () => {
    const { match, twin } = new Slingshot(deviceOptions, planInFrames);
    match.enter(0);
    const resume = (run: typeof match.run) =>
      verdictOf(
        "slingshot",
        recorded(new Slingshot(deviceOptions, planInFrames, { run, session: twin.session }).twin.session),
      );
    expect(await resume(match.run)).toMatchObject({ outcome: "honest" });
    const units = match.run.units.map((unit) => ({ ...unit, hp: 99 }));
    expect((await resume({ ...match.run, units })).divergence?.actual).toContain('"hp":99');
    const edited = new Slingshot(deviceOptions, planInFrames, { run: { ...match.run, units }, session: twin.session });
    const again = new Slingshot(deviceOptions, planInFrames, { run: edited.match.run, session: edited.twin.session });
    expect((await verdictOf("slingshot", recorded(again.twin.session))).divergence?.reason).toContain(
      "broke the rules",
    );
  });
});
