export type Qos = 0 | 1 | 2;

/** What an MQTT client publishes. */
export interface Publish {
  topic: string;
  qos: Qos;
  retain: boolean;
  payload: Uint8Array;
}

/** A message as it came. An `up` message also has the session and time that the console resolved. */
export interface Message extends Publish {
  /** Arrival, in Unix milliseconds. */
  time: number;
  session?: string;
  t?: number;
  /** In an exported session or clip: it is from before the start, and is there because it still held then. */
  inForce?: true;
}

/** A message of the recording. Ids rise in the order of storing and are never reused. */
export interface StoredMessage extends Message {
  id: number;
}

/** `from` is inclusive and `to` exclusive; a missing end is open. */
export interface Range {
  from?: number;
  to?: number;
}
