/** The games that ship with Playtwin, by id. Each part loads only when it is needed, since Rapier is large. */
export const bundledGames = {
  2048: { bot: () => import("./2048/bot.ts") },
};

export type BundledGame = keyof typeof bundledGames;
