import * as api from "../../../shared/api/config.ts";
import { ApiError } from "../../../shared/api/endpoint.ts";
import { layerName, type Scope, scopeOf } from "../../../shared/config/layers.ts";
import { whyUnsendable } from "../../../shared/config/values.ts";
import { nameSchema } from "../../../shared/protocol/fields.ts";
import type { Reported } from "../../../shared/protocol/kinds/reported.ts";
import { parseInput, type Route, type RouteCall, route } from "../../http/route.ts";
import { planAdoption } from "./adoption.ts";
import { changeConfig, checkForm, checkScope, commitWrites } from "./changes.ts";
import type { FleetConfig } from "./fleet-config.ts";
import { layerOf } from "./layer-store.ts";
import { preview } from "./preview.ts";

type LayerCall = Pick<RouteCall<typeof api.gameLayer.put>, "body" | "grant"> & { params: Scope & { game: string } };

/** A device may report far more than a layer can hold or a page can list. The twin has all of it. */
const showable = (reported: Reported | undefined): Reported | null =>
  reported ? { ...reported, values: whyUnsendable(reported.values ?? {}) ? undefined : reported.values } : null;

export function configRoutes(config: FleetConfig): Route[] {
  const { core, layers, resolver, convergence, manifests } = config;

  function getLayer({ params }: Pick<LayerCall, "params">): api.Layer {
    const { values, version } = layers.get(params.game, params);
    return { values, version };
  }

  async function putLayer({ params, body: { note, ...body }, grant }: LayerCall): Promise<api.Layer> {
    parseInput(nameSchema.optional(), params.tag, "tag");
    const stored = changeConfig(config, params.game, [{ ...scopeOf(params), ...body }], {
      by: grant.name,
      action: "set",
      note,
    });
    const layer = getLayer({ params });
    await stored;
    return layer;
  }

  async function rollBack({ params: { game }, body, grant }: RouteCall<typeof api.rollBackLayer>) {
    checkScope(body);
    const current = layers.get(game, body).version;
    const { version = current - 1, baseVersion = current, note = `Back to version ${version}` } = body;
    if (version < 0 || version > current) {
      const has = current === 0 ? "was never set" : `has versions 0 to ${current}`;
      throw new ApiError(404, `The ${layerName(body)} in ${game} ${has}. Its history shows which layer to roll back.`);
    }
    const { values = {} } = (await layers.version(game, body, version)) ?? {};
    const write = { ...scopeOf(body), values, baseVersion };
    const [entry] = await changeConfig(config, game, [write], { by: grant.name, action: "rollback", note });
    return entry as api.HistoryEntry;
  }

  return [
    ...[api.gameLayer, api.tagLayer, api.deviceLayer].flatMap(({ get, put }) => [
      route(get, getLayer),
      route(put, putLayer),
    ]),
    route(api.rollBackLayer, rollBack),
    route(api.listConfigStates, ({ query }) => {
      const games = resolver.games();
      const keys = (query.game === undefined ? games : [query.game]).flatMap((game) =>
        resolver.devicesUnder(game, [{}]),
      );
      return { games, devices: keys.map((key) => convergence.status(key)) };
    }),
    route(api.listLayers, ({ params }) => layers.list(params.game)),
    route(api.getResolved, ({ params }) => ({
      ...convergence.status(params),
      session: core.devices.get(params)?.clock.session,
      desired: convergence.desired(params) ?? null,
      reported: showable(core.devices.get(params)?.reported),
      layers: resolver.layersOf(params),
    })),
    route(api.getForms, ({ params: { game }, query }) => {
      const under = resolver.devicesUnder(game, [query]).flatMap((key) => core.devices.get(key) ?? []);
      return manifests.formsOf(under.length > 0 ? under : core.devices.list(game));
    }),
    route(api.previewChange, ({ params, body }) => {
      checkForm(body.layers);
      return preview(config, params.game, body.layers);
    }),
    route(api.changeLayers, async ({ params, body: { layers: writes, note }, grant }) =>
      (await changeConfig(config, params.game, writes, { by: grant.name, action: "set", note })).map(layerOf),
    ),
    route(api.listHistory, ({ params, query }) => layers.history(params.game, query, query.limit)),
    route(api.getAdoption, ({ params }) => planAdoption(config, params.game)),
    // The devices run these values already, so no manifest is asked.
    route(api.adoptConfig, async ({ params: { game }, grant }) => {
      if (resolver.trials.has(game))
        throw new ApiError(409, `${game} has a rollout running. Finish or abort it first.`);
      return (
        await commitWrites(config, game, planAdoption(config, game).layers, { by: grant.name, action: "adopt" })
      ).map(layerOf);
    }),
  ];
}
