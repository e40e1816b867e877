/** Each size's least width, and the height of its miniature. */
export const cardSizes = {
  large: { label: "Large", width: 280, pictureHeight: 196 },
  medium: { label: "Medium", width: 190, pictureHeight: 116 },
  small: { label: "Small", width: 116, pictureHeight: 60 },
};
export type CardSize = keyof typeof cardSizes;

export const GAP_PX = 8;
const EDGE_PX = 16;
export const HEAD_PX = 28;
export const FOOT_PX = 44;
/** A little more than the average letter or digit of a name. */
const CHAR_PX = 7.6;

/** The largest size at which the fleet takes few rows. */
export function sizeFor(deviceCount: number, wallWidth: number): CardSize {
  const rowsAt = (size: CardSize): number => deviceCount / cardLayout(size, wallWidth).columns;
  return rowsAt("large") <= 2 ? "large" : rowsAt("medium") <= 6 ? "medium" : "small";
}

/** The layout is computed, so that the cards and the canvas agree without measuring the page. */
export function cardLayout(size: CardSize, wallWidth: number) {
  const { width: leastWidth, pictureHeight } = cardSizes[size];
  const room = wallWidth - 2 * EDGE_PX + GAP_PX;
  const columns = Math.max(size === "large" ? 1 : 2, Math.floor(room / (leastWidth + GAP_PX)));
  const width = Math.floor(room / columns) - GAP_PX;
  const height = HEAD_PX + pictureHeight + FOOT_PX;
  const terse = size === "small" || width < cardSizes.medium.width;
  const leftOf = (column: number): number => EDGE_PX + column * (width + GAP_PX);
  // A name has two lines, beside the checkbox and the condition.
  const nameChars = 2 * Math.floor((width - (terse ? 54 : 112)) / CHAR_PX);
  return { columns, width, height, pictureHeight, terse, nameChars, leftOf };
}
