import { reportAddress } from "../../../shared/protocol/report.ts";

/** The dashboard's address, worked out from the console's WebSocket address. Undefined for any other address. */
function dashboardBeside(url: string): string | undefined {
  if (!/^wss?:\/\//.test(url) || !URL.canParse(url)) return undefined;
  // The link gets pasted into tickets, so it leaves out any login or query.
  const { origin, pathname } = new URL(url);
  return origin.replace(/^ws/, "http") + pathname.replace(/\/mqtt\/?$/, "");
}

/** Builds the link without asking the console, so it works offline. If no dashboard is known, it is only a path. */
export function reportLink(
  { dashboardUrl, urls }: { dashboardUrl?: string; urls: readonly string[] },
  sessionPath: string,
  t: number,
): string {
  const base = dashboardUrl ?? urls.map(dashboardBeside).find(Boolean) ?? "";
  return reportAddress(`${String(base).replace(/\/+$/, "")}/sessions/${sessionPath}`, t);
}
