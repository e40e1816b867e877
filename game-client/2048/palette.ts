export const boardColors = {
  dark: { ground: "#11131f", board: "#1e2235", socket: "#171a2a", shadow: "#00000088" },
  light: { ground: "#f4f1ec", board: "#ddd6ca", socket: "#cfc7b8", shadow: "#5a4a2a44" },
};
export type Theme = keyof typeof boardColors;

/** From 2 up: cool to hot, and gold at 2048. */
const TILE_COLORS = [
  0xe9edff, 0xb9d4ff, 0x6ec3ff, 0x4fd8c8, 0x7be07b, 0xd2e85a, 0xffb454, 0xff8a5c, 0xff7093, 0xcf8bff, 0xffd23f,
];

export const DIGIT_COLOR = 0x191a2e;

export const tileColor = (value: number): number => TILE_COLORS[Math.log2(value) - 1] ?? 0xffffff;
