import { isLoopback } from "../../../shared/api/hosts.ts";

const PRIVATE_HOST = /^((10|172\.(1[6-9]|2\d|3[01])|192\.168|169\.254)(\.\d+)+|\[f[cde].*|.+\.local)$/i;

/** The permission that a host needs, if any. A page cannot see that a DNS name resolves to a private address. */
const permissionFor = (host: string): string | undefined =>
  isLoopback(host) ? "loopback-network" : PRIVATE_HOST.test(host) ? "local-network" : undefined;

/**
 * Chrome lets a public page reach localhost or the local network only with the player's permission, and gives a script
 * no reason when it blocks a WebSocket. Resolves to advice for the developer if that permission is missing.
 */
export async function localNetworkAdvice(url: string): Promise<string | undefined> {
  const name = permissionFor(new URL(url).hostname);
  if (!name || !location.hostname || permissionFor(location.hostname)) return undefined;
  // A browser that does not know the permission does not ask for it.
  const status = await navigator.permissions?.query({ name: name as PermissionName }).catch(() => undefined);
  if (!status || status.state === "granted") return undefined;
  const remedy = !isSecureContext
    ? "The browser gives it only to a page on https."
    : `Allow it when the browser asks, or in the site's settings.${globalThis.top === globalThis.window ? "" : ` This page's frame also needs allow="${name}".`}`;
  return `This page needs the browser's local network permission to reach ${new URL(url).host}. ${remedy}`;
}
