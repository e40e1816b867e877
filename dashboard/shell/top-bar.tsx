import { useComputedColorScheme, useMantineColorScheme } from "@mantine/core";
import {
  Bell,
  Bug,
  Cable,
  ChartLine,
  Eye,
  History,
  LayoutGrid,
  LogOut,
  Moon,
  Network,
  Plug,
  SlidersHorizontal,
  Sun,
  Unplug,
} from "lucide-react";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { signOut } from "../../shared/api/access.ts";
import { useApiMutation } from "../data/api.ts";
import { useConnected } from "../data/connection-context.ts";
import { useConsole } from "../data/console.ts";
import { IconButton } from "../ui/icon-button.tsx";
import { Status } from "../ui/status.tsx";
import logo from "./logo.svg";
import { ProblemsButton } from "./problems.tsx";
import classes from "./shell.module.css";

const sections = [
  { href: "/", name: "Fleet", icon: LayoutGrid, owns: /^\/($|devices)/ },
  { href: "/sessions", name: "Sessions", icon: History, owns: /^\/(sessions|compare)/ },
  { href: "/config", name: "Config", icon: SlidersHorizontal, owns: /^\/config/ },
  { href: "/errors", name: "Errors", icon: Bug, owns: /^\/errors/ },
  { href: "/explore", name: "Explore", icon: ChartLine, owns: /^\/explore/ },
  { href: "/alerts", name: "Alerts", icon: Bell, owns: /^\/alerts/ },
  { href: "/topics", name: "Topics", icon: Network, owns: /^\/topics/ },
  { href: "/connect", name: "Connect", icon: Plug, owns: /^\/connect/ },
];

function ThemeButton(): ReactNode {
  const { setColorScheme } = useMantineColorScheme();
  const other = useComputedColorScheme() === "dark" ? "light" : "dark";
  const icon = other === "dark" ? Moon : Sun;
  return <IconButton icon={icon} label={`Use the ${other} theme`} onClick={() => setColorScheme(other)} />;
}

export function TopBar(): ReactNode {
  const [path] = useLocation();
  const connected = useConnected();
  const leave = useApiMutation(signOut, { onSuccess: () => location.reload() });
  const { role, auth, upstream } = useConsole() ?? {};
  return (
    <header className={classes.bar}>
      <span className={classes.brand}>
        <img src={logo} alt="" width={20} height={20} />
        Playtwin
      </span>
      <nav className={classes.nav} aria-label="Pages">
        {sections.map(({ href, name, icon: Icon, owns }) => (
          <Link key={href} href={href} className={classes.link} aria-current={owns.test(path) ? "page" : undefined}>
            <Icon size={15} />
            {name}
          </Link>
        ))}
      </nav>
      {role === "viewer" && (
        <Status icon={Eye} tone="dimmed" title="A viewer's token changes nothing">
          Viewer
        </Status>
      )}
      {upstream && connected && (
        <Status
          icon={upstream.connected ? Cable : Unplug}
          tone={upstream.connected ? "good" : "bad"}
          title={upstream.url}
        >
          {upstream.connected ? "Upstream linked" : "Upstream down"}
        </Status>
      )}
      <ProblemsButton />
      <ThemeButton />
      {auth && <IconButton icon={LogOut} label="Sign out" onClick={() => leave.mutate({})} />}
    </header>
  );
}
