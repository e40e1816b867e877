import { type CSSVariablesResolver, createTheme } from "@mantine/core";
import { type Colors, FONT_FAMILY, palettes } from "./colors.ts";

const { dark } = palettes;
const compact = { defaultProps: { size: "xs" } };
const compactParts = [
  ...["Autocomplete", "Button", "Checkbox", "FileInput", "JsonInput", "MultiSelect", "NativeSelect", "NumberInput"],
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
    Modal: { defaultProps: { closeButtonProps: { "aria-label": "Close" } } },
    Drawer: { defaultProps: { closeButtonProps: { "aria-label": "Close" } } },
    Tooltip: { defaultProps: { openDelay: 300, fz: "xs", events: { hover: true, focus: true, touch: false } } },
  },
});

function variablesOf({ series, font, ...colors }: Colors): Record<string, string> {
  return {
    ...Object.fromEntries(Object.entries(colors).map(([name, color]) => [`--pt-${name}`, color])),
    "--mantine-color-text": colors.text,
    "--mantine-color-dimmed": colors.dimmed,
    "--mantine-color-placeholder": colors.dimmed,
    "--mantine-color-anchor": colors.accent,
    "--mantine-color-gray-light-color": colors.dimmed,
    "--mantine-color-error": colors.bad,
    // Mantine's own shades for text are too faint to read.
    ...Object.fromEntries(
      Object.entries({
        red: colors.bad,
        yellow: colors.warn,
        orange: colors.warn,
        green: colors.good,
        teal: colors.good,
      }).flatMap(([name, color]) => ["text", "light-color"].map((use) => [`--mantine-color-${name}-${use}`, color])),
    ),
  };
}

export const cssVariables: CSSVariablesResolver = () => ({
  variables: {},
  light: variablesOf(palettes.light),
  dark: variablesOf(palettes.dark),
});
