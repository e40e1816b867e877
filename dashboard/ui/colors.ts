import { useComputedColorScheme } from "@mantine/core";

/** A theme's colours as hex, for canvases and charts. Each is also a CSS variable, such as `--pt-surface`. */
export interface Colors {
  background: string;
  surface: string;
  /** A surface that stands out: a hovered row, an empty cell. */
  raised: string;
  grid: string;
  text: string;
  dimmed: string;
  accent: string;
  good: string;
  warn: string;
  bad: string;
  /** For lines and bars that only need telling apart. */
  series: readonly string[];
  /** A value for a canvas's `font`. */
  font: string;
}

export const FONT_FAMILY = '"Inter Variable", system-ui, sans-serif';
const font = `11px ${FONT_FAMILY}`;

/** Each colour of text has a contrast of at least 4.5 on the background and on both surfaces. */
export const palettes: Record<"dark" | "light", Colors> = {
  dark: {
    background: "#0f1116",
    surface: "#171a21",
    raised: "#21252f",
    grid: "#2b303c",
    text: "#e2e5ec",
    dimmed: "#9ba3b4",
    accent: "#8e9bff",
    good: "#43cf9c",
    warn: "#f0b84d",
    bad: "#ff7d7d",
    series: ["#8e9bff", "#43cf9c", "#f0b84d", "#f285c1", "#56c2ea", "#c39bff", "#ff9a6b", "#a9cf5a"],
    font,
  },
  light: {
    background: "#f4f5f8",
    surface: "#ffffff",
    raised: "#eceef3",
    grid: "#dcdfe7",
    text: "#1b1f2a",
    dimmed: "#596173",
    accent: "#4251cf",
    good: "#0a7451",
    warn: "#8f5a00",
    bad: "#bf2b2b",
    series: ["#4f5fe0", "#0f9468", "#c47d05", "#cc3f8d", "#1287b5", "#8652d9", "#d9591f", "#64891a"],
    font,
  },
};

export const useColors = (): Colors => palettes[useComputedColorScheme("dark", { getInitialValueInEffect: false })];
