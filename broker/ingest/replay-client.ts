/** The start of every replay's client id, by which a console knows its messages to be copies. */
export const REPLAY_CLIENT_PREFIX = "playtwin-replay-";
