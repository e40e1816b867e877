import { Boxes, CircleX, Gauge, History, Unlink } from "lucide-react";
import { memo, type ReactNode } from "react";
import { Link } from "wouter";
import type { ConfigStatus } from "../../../shared/api/config.ts";
import { devicePath, isReplayId } from "../../../shared/protocol/topics.ts";
import { deviceAddress } from "../../ui/addresses.ts";
import { Ago } from "../../ui/ago.tsx";
import { formatCount, plural } from "../../ui/format.ts";
import { ConditionStatus } from "../../ui/presence.tsx";
import { Status } from "../../ui/status.tsx";
import { stateLooks } from "../config/config-state.tsx";
import { FOOT_PX, HEAD_PX } from "./card-layout.ts";
import classes from "./fleet.module.css";
import { type FleetDevice, isSlow, recentFps } from "./fleet-query.ts";

/** From 0 to a little above 60 fps, or above the best second if that is more. */
function Sparkline({ fps }: { fps: number[] }): ReactNode {
  const most = Math.round(Math.max(60, ...fps) * 1.3);
  return (
    <svg
      className={classes.sparkline}
      viewBox={`0 0 ${Math.max(1, fps.length - 1)} ${most}`}
      preserveAspectRatio="none"
      role="img"
      aria-label="Frame rate over the last seconds"
    >
      <polyline
        vectorEffect="non-scaling-stroke"
        points={fps.map((rate, i) => `${i},${Math.round(most - rate)}`).join(" ")}
      />
    </svg>
  );
}

function Pace({ device }: { device: FleetDevice }): ReactNode {
  const fps = recentFps(device);
  if (device.condition !== "live" || fps === undefined) {
    return (
      <span className={classes.cut}>
        {device.left ? { quit: "Quit", dropped: "Lost" }[device.left] : "Seen"} <Ago unixMs={device.lastSeen} />
      </span>
    );
  }
  const text = `${formatCount(fps)} fps`;
  return (
    <>
      {isSlow(device) ? (
        <Status icon={Gauge} tone="warn">
          {text}
        </Status>
      ) : (
        text
      )}
      <Sparkline fps={device.fps} />
    </>
  );
}

function ConfigState({ config, terse }: { config: ConfigStatus; terse: boolean }): ReactNode {
  const { icon, tone, label } = stateLooks[config.state];
  // "Config offline" would only repeat the device's presence, so it says "waiting".
  const text = `Config ${config.state === "offline" ? "waiting" : label.toLowerCase()}`;
  return (
    <Status icon={icon} tone={tone} title={config.reason ?? text} terse={terse}>
      {text}
    </Status>
  );
}

const BLANKS = {
  nothing: { text: "No board or bodies", title: "A miniature appears when the game sends a board or bodies" },
  holding: { text: "Detail on demand", title: "The device sends its world while its own page is open" },
};

interface CardProps {
  device: FleetDevice;
  /** As much of the device's name as fits. */
  name: string;
  left: number;
  top: number;
  width: number;
  height: number;
  /** Shows icons instead of words. */
  terse: boolean;
  selected: boolean;
  /** `extend` selects everything from the last choice to this one. */
  onToggle(path: string, extend: boolean): void;
}

/** One device's card. The wall's canvas draws its miniature between the header and the footer. */
export const DeviceCard = memo(({ device, name, terse, selected, onToggle, ...place }: CardProps): ReactNode => {
  const path = devicePath(device);
  const { errors, missing, config } = device;
  const blank = device.holding ? BLANKS.holding : BLANKS.nothing;
  return (
    <li className={classes.card} style={place} aria-label={path}>
      <div className={classes.line} style={{ height: HEAD_PX }}>
        <input
          type="checkbox"
          className={classes.check}
          aria-label={`Select ${path}`}
          checked={selected}
          onChange={({ nativeEvent }) => onToggle(path, (nativeEvent as MouseEvent).shiftKey)}
        />
        <Link
          href={deviceAddress(device)}
          className={classes.name}
          aria-label={device.device}
          title={[path, device.platform, ...device.tags].filter(Boolean).join(" · ")}
        >
          {name}
        </Link>
        {isReplayId(device.device) && device.condition !== "unknown" ? (
          <Status icon={History} tone="accent" title="A recording that is being replayed" terse={terse}>
            Replay
          </Status>
        ) : (
          <ConditionStatus condition={device.condition} terse={terse} />
        )}
      </div>
      {!device.hasTwin && (
        <div className={classes.blank} title={blank.title}>
          <Boxes size={terse ? 16 : 24} strokeWidth={1.5} />
          {blank.text}
        </div>
      )}
      <div style={{ height: FOOT_PX, paddingTop: 4 }}>
        <div className={classes.line}>
          <Pace device={device} />
          {errors > 0 && (
            <Status icon={CircleX} tone="bad" title={plural(errors, "error")} terse={terse}>
              {plural(errors, "error")}
            </Status>
          )}
          {missing > 0 && (
            <Status icon={Unlink} tone="warn" title={`${plural(missing, "message")} lost in gaps`} terse={terse}>
              {formatCount(missing)} lost
            </Status>
          )}
        </div>
        <div className={classes.line}>
          <span className={classes.cut}>{[device.game, device.build].filter(Boolean).join(" · ")}</span>
          {config && config.state !== "unmanaged" && <ConfigState config={config} terse={terse} />}
        </div>
      </div>
    </li>
  );
});
