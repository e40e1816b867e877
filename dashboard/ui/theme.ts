import { type CSSVariablesResolver, createTheme } from "@mantine/core";
import { type Colors, FONT_FAMILY, palettes } from "./colors.ts";

const { dark } = palettes;
const compact = { defaultProps: { size: "xs" } };
const compactParts = [
  ...["Autocomplete", "Button", "Checkbox", "FileInput", "JsonInput", "MultiSelect", "NativeSelect"],
  ...["PasswordInput", "SegmentedControl", "Select", "Switch", "TagsInput", "Textarea", "TextInput"],
];

export const theme = createTheme({
  fontFamily: FONT_FAMILY,
  fontSizes: { xs: "0.75rem", sm: "0.8125rem", md: "0.875rem", lg: "1rem", xl: "1.125rem" },
  headings: {
    fontWeight: "600",
    sizes: { h1: { fontSize: "1rem" }, h2: { fontSize: "0.9375rem" }, h3: { fontSize: "0.875rem" } },
  },
  defaultRadius: "md",
  radius: { sm: "0.25rem", md: "0.375rem", lg: "0.625rem" },
  primaryColor: "indigo",
  primaryShade: 8,
  respectReducedMotion: true,
  cursorType: "pointer",
  colors: {
    dark: [
      dark.text,
      "#bfc5d2",
      dark.dimmed,
      "#737b8c",
      "#343a48",
      dark.grid,
      dark.raised,
      dark.surface,
      dark.background,
      "#0a0b0f",
    ],
  },
  components: {
    ...Object.fromEntries(compactParts.map((name) => [name, compact])),
    ActionIcon: { defaultProps: { variant: "subtle", color: "gray" } },
    Badge: { defaultProps: { variant: "light", radius: "sm", tt: "none", fw: 500 } },
    // Mantine would render and place every closed list of options.
    Combobox: { defaultProps: { keepMounted: false } },
    Modal: { defaultProps: { closeButtonProps: { "aria-label": "Close" } } },
    Drawer: { defaultProps: { closeButtonProps: { "aria-label": "Close" } } },
    Tooltip: { defaultProps: { openDelay: 300, fz: "xs", events: { hover: true, focus: true, touch: false } } },
  },
});

/** Mantine's own shades are too faint as text, and too loud as a tint. */
function toneVariables(colors: Omit<Colors, "series" | "font">): [string, string][] {
  const { bad, warn, good, accent, dimmed, surface } = colors;
  const tones = { red: bad, yellow: warn, orange: warn, green: good, teal: good, indigo: accent, gray: dimmed };
  return Object.entries(tones).flatMap(([name, color]): [string, string][] => [
    [`--mantine-color-${name}-text`, color],
    [`--mantine-color-${name}-light-color`, color],
    [`--mantine-color-${name}-light`, `color-mix(in srgb, ${color} 11%, ${surface})`],
    [`--mantine-color-${name}-light-hover`, `color-mix(in srgb, ${color} 16%, ${surface})`],
  ]);
}

function variablesOf({ series, font, ...colors }: Colors): Record<string, string> {
  return {
    ...Object.fromEntries(Object.entries(colors).map(([name, color]) => [`--pt-${name}`, color])),
    ...Object.fromEntries(toneVariables(colors)),
    "--mantine-color-text": colors.text,
    "--mantine-color-dimmed": colors.dimmed,
    "--mantine-color-placeholder": colors.dimmed,
    "--mantine-color-anchor": colors.accent,
    "--mantine-color-error": colors.bad,
  };
}

export const cssVariables: CSSVariablesResolver = () => ({
  variables: {},
  light: variablesOf(palettes.light),
  dark: variablesOf(palettes.dark),
});
