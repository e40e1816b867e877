import type { Connection } from "playtwin/sdk";
import type { ConnectedGame, DeviceOptions } from "../connection.ts";
import { element } from "./dom.ts";
import { Popups } from "./popups.ts";
import { readDeviceOptions } from "./read-device-options.ts";

const CONNECTION_WORDS: Record<Connection["state"], string> = {
  connecting: "Connecting",
  online: "Live twin",
  offline: "Offline",
  standby: "Live in another tab",
  closed: "Offline",
};

/** Starts a game in a page that has a `#twin` to link to its twin, and runs its loop. */
export async function runPage(
  gameId: string,
  start: (deviceOptions: DeviceOptions & { device: string }) => Promise<ConnectedGame>,
): Promise<void> {
  const deviceOptions = readDeviceOptions();
  const badge = element<HTMLAnchorElement>("twin");
  badge.href = `../../devices/${gameId}/${encodeURIComponent(deviceOptions.device)}`;
  const popups = new Popups(document.querySelector("main") ?? document.body);
  const onConnection = ({ state, reason }: Connection): void => {
    badge.textContent = `${CONNECTION_WORDS[state]} · ${deviceOptions.device}`;
    badge.title = reason ?? "Open this device in the dashboard";
    badge.classList.toggle("live", state === "online");
    // It closes by itself only over a bad address, which no retry mends.
    if (state === "closed")
      popups.show({ title: "This game has no twin", text: reason, choices: [{ label: "Play on" }] });
  };

  try {
    const { loop } = await start({ ...deviceOptions, onConnection });
    document.addEventListener("visibilitychange", () => loop.resume());
    requestAnimationFrame(function frame(nowMs) {
      requestAnimationFrame(frame);
      loop.tick(nowMs);
    });
  } catch (error) {
    const choices = [{ label: "Try again", run: () => location.reload() }];
    popups.show({ title: "The game cannot start", text: String(error), choices });
    throw error;
  }
}
