import type { Plugin } from "esbuild";

/** Aedes' parser calls `debug` some twenty times a packet, which takes a tenth of a busy broker's time even when it is off. */
export const dropDebug: Plugin = {
  name: "drop-debug",
  setup(builder) {
    builder.onResolve({ filter: /^debug$/ }, ({ path }) => ({ path, namespace: "dropped" }));
    builder.onLoad({ filter: /./, namespace: "dropped" }, () => ({ contents: "module.exports = () => () => {};" }));
  },
};
