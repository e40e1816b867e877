import { getVerdict, putVerdict, type Verdict } from "../../shared/api/verdicts.ts";
import { type SessionKey, sessionPath } from "../../shared/protocol/topics.ts";
import type { Core, Feature } from "../feature.ts";
import { findSession } from "../fleet/twin-reader.ts";
import { route } from "../http/route.ts";

/** Keeps what referees found. They run elsewhere, so the console needs no game's rules. */
export async function startVerdicts({ store, changed }: Core): Promise<Feature> {
  const verdicts = store.table<{ key: SessionKey; verdict: Verdict }>("verdicts");
  // Retention trims no table, so the verdicts of sessions that are gone are dropped here.
  for (const [path, { key }] of await verdicts.list()) if (!(await store.session(key))) verdicts.delete(path);

  const routes = [
    route(getVerdict, async ({ params }) => {
      await findSession(store, params);
      return { verdict: (await verdicts.get(sessionPath(params)))?.verdict ?? null };
    }),
    route(putVerdict, async ({ params, body: verdict }) => {
      await findSession(store, params);
      verdicts.put(sessionPath(params), { key: { ...params }, verdict });
      await store.committed();
      changed("verdicts");
      return { verdict };
    }),
  ];
  return { routes };
}
