import type { Publish } from "../../../shared/protocol/message.ts";

/** What keeping a message costs beyond its bytes, so that limits in bytes bound empty messages too. */
const OVERHEAD_BYTES = 128;

export const keptBytes = ({ topic, payload }: Publish): number => OVERHEAD_BYTES + topic.length + payload.length;

/** A copy to keep. A payload as it arrives is a view of a whole network read, all of which it would keep alive. */
export function copyToKeep<T extends Publish>(message: T): T {
  if (!ArrayBuffer.isView(message.payload) || message.payload.buffer.byteLength === message.payload.length) {
    return { ...message };
  }
  const payload = Buffer.allocUnsafeSlow(message.payload.length);
  payload.set(message.payload);
  return { ...message, payload };
}
