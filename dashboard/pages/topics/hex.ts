export const HEX_RULE = "Hex takes two of 0-9 and a-f for each byte";

export const base64Of = (bytes: ArrayLike<number>): string =>
  btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));

/** Undefined if the text is not a whole number of bytes in hex. */
export function base64OfHex(typed: string): string | undefined {
  const hex = typed.replace(/\s/g, "");
  if (hex.length % 2 === 1 || /[^0-9a-f]/i.test(hex)) return undefined;
  return base64Of((hex.match(/../g) ?? []).map((pair) => Number.parseInt(pair, 16)));
}

export const hexOfBase64 = (base64: string): string =>
  Array.from(atob(base64), (char) => char.charCodeAt(0).toString(16).padStart(2, "0")).join(" ");
