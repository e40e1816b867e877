import classes from "../../pages/session/twin/twin.module.css";
import { onDemand } from "../../ui/on-demand.tsx";

/** Loaded on demand, so that the rest of a session's page does not wait for Three.js. */
export const WorldView = onDemand(
  async () => (await import("./world-view.tsx")).WorldView,
  () => <div className={classes.layer} aria-busy />,
);
