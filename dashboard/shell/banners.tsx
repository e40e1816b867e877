import { HardDrive, type LucideIcon, Unplug, WifiOff } from "lucide-react";
import type { CSSProperties, ReactNode } from "react";
import type { StoreUsage } from "../../shared/api/console.ts";
import { useConnected } from "../data/connection-context.ts";
import { useConsole } from "../data/console.ts";
import { formatBytes } from "../ui/format.ts";
import type { Tone } from "../ui/status.tsx";
import { DetailOffer, DetailSwitch } from "./detail-switch.tsx";
import classes from "./shell.module.css";

interface BannerProps {
  icon: LucideIcon;
  tone: Tone;
  title: string;
  /** Takes the green out of every page, since without a connection nothing is known to be healthy. */
  unplugged?: boolean;
  children: ReactNode;
}

function Banner({ icon: Icon, tone, title, unplugged, children }: BannerProps): ReactNode {
  return (
    <div
      role="alert"
      data-unplugged={unplugged}
      className={classes.banner}
      style={{ "--tone": `var(--pt-${tone})` } as CSSProperties}
    >
      <Icon size={15} />
      <span>
        <strong>{title}.</strong> {children}
      </span>
    </div>
  );
}

function StoreBanner({ bytes, maxBytes, state }: StoreUsage): ReactNode {
  if (state === "ok") return null;
  if (state === "diskFull") {
    return (
      <Banner icon={HardDrive} tone="bad" title="The disk is full">
        Nothing is recorded or acknowledged until there is room. Free some space on the console's disk.
      </Banner>
    );
  }
  const trimming = state === "trimming";
  return (
    <Banner
      icon={HardDrive}
      tone="warn"
      title={trimming ? "The oldest data is being trimmed" : "The store is near its cap"}
    >
      It holds {formatBytes(bytes)} of {formatBytes(maxBytes)}
      {trimming ? "" : ", and will soon trim its oldest data"}. Pin the sessions that you need, or raise
      --max-store-bytes.
      <DetailOffer />
    </Banner>
  );
}

/** What is wrong with the console as a whole, above every page. */
export function Banners(): ReactNode {
  const connected = useConnected();
  const { store, upstream } = useConsole() ?? {};
  if (!connected) {
    return (
      <Banner icon={WifiOff} tone="bad" unplugged title="Not connected to the console">
        What you see may be out of date. Reconnecting…
      </Banner>
    );
  }
  return (
    <>
      {upstream?.connected === false && (
        <Banner icon={Unplug} tone="bad" title="The upstream broker is not connected">
          Devices on {upstream.url} are not mirrored until it is back. {upstream.error}
        </Banner>
      )}
      {store && <StoreBanner {...store} />}
      <DetailSwitch />
    </>
  );
}
