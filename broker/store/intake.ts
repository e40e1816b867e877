/** What one game added to the store. */
export interface GameIntake {
  bytes: number;
  /** The part of `bytes` that a device would hold back if it sent detail on demand. */
  detailBytes: number;
  /** The session time that its frames cover, over all devices. */
  drawnMs: number;
}

/** What the store took in between two Unix times, as it lies on disk. */
export interface SegmentIntake {
  fromTime: number;
  toTime: number;
  games: Map<string, GameIntake>;
  /** The bytes of messages that are part of no session. */
  otherBytes: number;
}

export interface Intake {
  /** What the recording may take of the size cap. */
  roomBytes: number;
  /** The newest first, and only those that retention has not touched, unless there is no other. */
  segments: SegmentIntake[];
}
