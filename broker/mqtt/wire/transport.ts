import type { Socket } from "node:net";
import type { WebSocket } from "ws";

/** What a transport tells its connection. */
interface TransportEvents {
  data(bytes: Buffer): void;
  /** The other end will send no more. */
  end(): void;
  /** The connection is gone. */
  close(): void;
  /** The other end broke a rule of the transport. */
  fault?(error: Error): void;
}

/** A stream of bytes, the same over TCP, TLS and WebSocket. */
export interface Transport {
  listen(events: TransportEvents): void;
  /** `onSent` is called when the bytes have left the process. */
  send(chunks: Buffer[], onSent?: () => void): void;
  /** Sent, but still in this process because the other end is not reading. */
  readonly bufferedBytes: number;
  pause(): void;
  resume(): void;
  /** Closes after what was sent. */
  end(): void;
  destroy(): void;
}

export function socketTransport(socket: Socket): Transport {
  // Without this, a round trip of small packets waits 40 ms for a delayed TCP acknowledgement.
  socket.setNoDelay(true);
  // A client that has sent its last byte is still owed its acknowledgements.
  socket.allowHalfOpen = true;
  return {
    listen(events) {
      // A reset is an ordinary way to disconnect, and `close` follows it.
      socket.on("error", () => {});
      socket.on("data", events.data).on("end", events.end).on("close", events.close);
    },
    send(chunks, onSent) {
      if (chunks.length === 1) return void socket.write(chunks[0] as Buffer, onSent);
      socket.cork();
      for (const chunk of chunks) socket.write(chunk, chunk === chunks.at(-1) ? onSent : undefined);
      socket.uncork();
    },
    get bufferedBytes() {
      return socket.writableLength;
    },
    pause: () => socket.pause(),
    resume: () => socket.resume(),
    end: () => socket.end(),
    destroy: () => socket.destroy(),
  };
}

export function webSocketTransport(socket: WebSocket): Transport {
  return {
    listen(events) {
      socket.on("message", events.data).on("close", events.close);
      socket.on("error", (error) => events.fault?.(error));
    },
    send(chunks, onSent) {
      for (const chunk of chunks) socket.send(chunk, chunk === chunks.at(-1) ? onSent : undefined);
    },
    get bufferedBytes() {
      return socket.bufferedAmount;
    },
    pause: () => socket.pause(),
    resume: () => socket.resume(),
    end: () => socket.close(),
    destroy: () => socket.terminate(),
  };
}
