/**
 * A key-value store that outlives the run. Keys must be valid file names. Other tabs and processes may use it at once.
 */
export interface Shelf {
  entries(): Promise<[key: string, value: Uint8Array][]>;
  keys(): Promise<string[]>;
  get(key: string): Promise<Uint8Array | undefined>;
  /** Resolves once the value would survive a power cut, or to false if the key is taken. */
  add(key: string, value: Uint8Array): Promise<boolean>;
  /** Survives the end of the process once it resolves. In Node the work is done before the call returns. */
  put(key: string, value: Uint8Array): Promise<void>;
  delete(key: string): Promise<void>;
}

/** One device's storage, which all of its runs on a machine share. */
export interface DeviceStorage {
  outbox: Shelf;
  commands: Shelf;
  art: Shelf;
  /** Takes the device id for this run. Without `force` it fails while another live run has it. */
  claim(force: boolean): Promise<boolean>;
  close(): Promise<void>;
}
