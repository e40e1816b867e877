import { REPORT_EVENT } from "../../../shared/protocol/report.ts";
import { messageOf } from "../names.ts";
import type { Connection, ConnectOptions } from "../options.ts";
import type { Channel, GivenSettings } from "../orders.ts";
import { toJson } from "../to-json.ts";
import { reportLink } from "./report-link.ts";
import type { AddReportControls } from "./report-types.ts";

const NO_DASHBOARD =
  "A report's link has no host, since url is not a console's WebSocket. " +
  'Give connect() the dashboard\'s address, as in dashboardUrl: "http://127.0.0.1:4800".';

interface ReporterSetup {
  channel: Channel;
  settings: GivenSettings;
  options: Pick<ConnectOptions, "dashboardUrl" | "report">;
  /** Hands over all that is recorded, and stores it. */
  save(): void;
  /** Absent where there is no page. */
  controls?: () => Promise<AddReportControls>;
}

/** Sends bug reports, from `twin.report()` and from the key and button. */
export class Reporter {
  readonly #setup: ReporterSetup;
  #isOnline = false;
  /** Of the addresses in `url`, the one that last connected. */
  #workingUrl?: string;
  #removeControls?: () => void;
  #isStopped = false;

  constructor(setup: ReporterSetup) {
    this.#setup = setup;
    const { channel, options, controls } = setup;
    const { report } = options;
    if (!report || !controls) return;
    const begin = () => {
      const t = channel.now();
      channel.send({ type: "incident", t });
      return { send: (note: string) => this.send(() => note, t), isOnline: () => this.#isOnline };
    };
    controls()
      .then((add) => {
        if (!this.#isStopped) this.#removeControls = add(report, begin);
      })
      .catch((error) => channel.problem(`The key and button for reports do not work (${messageOf(error)}).`));
  }

  /** Sends a report, and returns its link. The note is read inside the guard, since reading it may throw. */
  send(readNote: () => unknown, t = this.#setup.channel.now()): string {
    const { channel, settings, options, save } = this.#setup;
    channel.guard("report()", () => {
      const event = { name: REPORT_EVENT, level: "warn", data: { note: messageOf(readNote() ?? "") } };
      channel.send({ type: "json", kind: "event", t, json: toJson(event, channel) });
      save();
    })();
    const urls = [this.#workingUrl ?? [], settings.url].flat().map(String);
    const link = reportLink({ ...options, urls }, `${settings.game}/${settings.device}/${settings.session}`, t);
    if (link.startsWith("/")) channel.problem(NO_DASHBOARD);
    return link;
  }

  hear({ state, url }: Connection): void {
    this.#isOnline = state === "online";
    if (this.#isOnline) this.#workingUrl = url;
  }

  stop(): void {
    this.#isStopped = true;
    this.#removeControls?.();
  }
}
