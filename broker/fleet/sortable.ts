/** A table's keys sort as text, so the numbers in them are padded. */
export const sortable = (count: number): string => String(count).padStart(12, "0");
