const KB = 1024;
const DAY_MS = 86_400_000;

/** The limits of config, manifests, commands and rollouts. Sizes are characters of JSON. */
export const controlLimits = {
  /** For a layer, a command's arguments and the value of a result. */
  maxValuesChars: 64 * KB,
  maxValuesDepth: 32,
  maxManifestChars: 256 * KB,
  /** Subschemas of one manifest, once its references are followed. */
  maxSchemaNodes: 5000,
  maxSchemaDepth: 16,
  maxPatternChars: 256,
  maxLayersPerChange: 10_000,
  defaultTtlMs: 5 * 60_000,
  maxTtlMs: 7 * DAY_MS,
  maxOpenCommandsPerDevice: 1000,
  /** Open and ended ones together. The oldest ended ones make room. */
  maxCommands: 20_000,
  maxCommandChars: 64 * KB * KB,
  maxPresetsPerGame: 200,
  defaultHoldMs: 5 * 60_000,
  maxHoldMs: 7 * DAY_MS,
};
