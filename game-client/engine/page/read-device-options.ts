import { z } from "zod";
import { version } from "#package";
import type { DeviceOptions } from "../connection.ts";
import { stored } from "./stored.ts";

/** Reads `?device=`, `?token=`, `?tags=` and `?url=`. By default the page talks to the console that served it. */
export function readDeviceOptions(): DeviceOptions & { device: string } {
  const address = new URL(location.href);
  const query = address.searchParams;
  const url = query.get("url") || new URL("../../mqtt", address).href.replace(/^http/, "ws");

  const ownId = stored("device", z.string());
  const device = query.get("device") || ownId.read() || `web-${Math.random().toString(36).slice(2, 8)}`;
  if (!query.get("device")) ownId.write(device);

  // Kept by broker, or a link with another ?url= would hand this console's token to a stranger.
  const keptToken = stored(`token/${url}`, z.string());
  const token = query.get("token") || keptToken.read();
  if (token && query.has("token")) {
    keptToken.write(token);
    query.delete("token");
    history.replaceState(null, "", address);
  }

  const tags = query.getAll("tags").flatMap((list) => list.match(/[^,\s]+/g) ?? []);
  return { url, device, token, tags, build: version };
}
