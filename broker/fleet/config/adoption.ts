import type { LayerWrite } from "../../../shared/api/config.ts";
import { pickValues } from "../../../shared/config/layers.ts";
import { defaultsOf } from "../../../shared/config/schema.ts";
import { isEmpty, sameValue, valueAt, whyUnsendable } from "../../../shared/config/values.ts";
import type { JsonObject } from "../../../shared/protocol/fields.ts";
import type { DeviceState } from "../devices.ts";
import type { FleetConfig } from "./fleet-config.ts";

/** What a device reports beyond its build's defaults, as far as a layer can hold it. */
export function ownValues({ manifests }: FleetConfig, device: DeviceState): JsonObject {
  const { values } = device.reported ?? {};
  if (!values || whyUnsendable(values)) return {};
  const defaults = defaultsOf(manifests.of(device).config ?? {});
  return pickValues(values, (value, path) => !sameValue(value, valueAt(defaults, path)));
}

/**
 * The layers under which each unmanaged device keeps the config that it runs. What a whole fleet has in common
 * goes to the game's layer, where one change can move it later.
 */
export function planAdoption(config: FleetConfig, game: string): { devices: number; layers: LayerWrite[] } {
  const fleet = config.core.devices.list(game);
  const own = fleet
    .filter((device) => !config.convergence.desired(device))
    .map((device) => ({ device: device.device, values: ownValues(config, device) }))
    .filter(({ values }) => !isEmpty(values));
  const [first, ...rest] = own;
  const common =
    first && rest.length > 0 && own.length === fleet.length
      ? pickValues(first.values, (value, path) => rest.every(({ values }) => sameValue(value, valueAt(values, path))))
      : {};
  const beyondCommon = own.map(({ device, values }) => ({
    device,
    values: pickValues(values, (_, path) => valueAt(common, path) === undefined),
  }));
  return {
    devices: own.length,
    layers: [{ values: common }, ...beyondCommon].filter(({ values }) => !isEmpty(values)),
  };
}
