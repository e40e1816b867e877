/** The space of a 2D game's `scene`. `unitsPerMetre` only sizes what has no size, such as a body without a shape. */
export const PIXEL_SPACE = { unitsPerMetre: 100, yDown: true };
