import { randomBytes } from "node:crypto";
import { afterEach, expect, test } from "vitest";
import { stamped, TestStore, telemetry } from "../../../../tests/support/store.ts";
import { until } from "../../../../tests/support/until.ts";

const MB = 2 ** 20;
let subject;
afterEach(() => subject.close());

function* noise(count, bytes, topic = "noise") {
  for (let i = 0; i < count; i++) yield stamped(`${topic}/${i % 3}`, randomBytes(bytes));
}

/** Begins a read, and gives what finishes it with the ids of all that it gave. */
async function begin(query) {
  const batches = subject.store.messages(query)[Symbol.asyncIterator]();
  const found = [...(await batches.next()).value];
  return async () => {
    for await (const batch of { [Symbol.asyncIterator]: () => batches }) found.push(...batch);
    return found.map(({ id }) => id);
  };
}
const upTo = (count) => Array.from({ length: count }, (_, i) => i + 1);

test("a read that retention overtakes still gives every message once, in order", async () => {
  subject = await new TestStore().open({ maxStoreBytes: 16 * MB });
  await subject.fill(noise(1000, 10_000), 50);
  await subject.compact();
  const [finish, finishBackwards] = [await begin({}), await begin({ filter: "noise/0", newestFirst: true })];
  await subject.fill(noise(2000, 10_000, "later"), 50);
  await until("the trimming", async () => (await subject.store.topics("noise/#")).length === 0);
  expect(await finish()).toEqual(upTo(1000));
  expect(await finishBackwards()).toEqual(
    upTo(1000)
      .filter((id) => id % 3 === 1)
      .reverse(),
  );
});

test("a read of a session that is deleted is whole, or says how much it lacks", async () => {
  subject = await new TestStore().open();
  async function readWhileDeleting(session, count) {
    const key = { game: "g", device: "d", session };
    const data = "x".repeat(100_000);
    await subject.fill(
      upTo(count).map((seq) => telemetry(key, "event", { seq, t: seq, name: "n", data })),
      50,
    );
    await subject.compact();
    const finish = await begin({ session: key });
    await subject.store.deleteSession(key);
    return finish();
  }
  expect(await readWhileDeleting("short", 100)).toEqual(upTo(100));
  await expect(readWhileDeleting("long", 800)).rejects.toThrow(/removed 7\d\d messages, from 20\S+ to 20\S+, before/);
});
