import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";

const HOST = "127.0.0.1";
/** Bytes that may wait in one direction of a link before its sender is slowed. */
const MAX_HELD_BYTES = 4 * 1024 * 1024;

export interface Faults {
  /** Added to each direction. */
  delayMs?: number;
  /** Up to this much more, at random. Bytes stay in order, as in TCP. */
  jitterMs?: number;
  /** Each new link is cut after a random time in this range. */
  cutAfterMs?: [least: number, most: number];
  /** `refuse` closes each new link. `silent` keeps links open and loses their bytes, like a dead network. */
  outage?: "refuse" | "silent";
}

export interface FaultyProxy {
  port: number;
  /** The target's URL with the proxy's port. */
  url: string;
  /** How many links it has taken. */
  readonly accepted: number;
  /** Replaces the faults. A link that lost bytes is cut when the silence ends, and every link on `refuse`. */
  set(faults: Faults): void;
  /** Cuts every open link, and loses what was on its way. */
  cut(): void;
  close(): Promise<void>;
}

/** A TCP proxy to a loopback URL of any scheme. The seed fixes each link's faults, in order of arrival. */
export async function startProxy(target: string, initial: Faults & { seed?: number } = {}): Promise<FaultyProxy> {
  const url = new URL(target);
  const targetPort = Number(url.port);
  const seeds = xoroshiro128plus(initial.seed ?? 1);
  const links = new Set<() => void>();
  const damaged = new Set<() => void>();
  let faults: Faults = initial;
  let accepted = 0;

  function forward(from: Socket, to: Socket, random: () => number, cut: () => void): void {
    let queue = Promise.resolve();
    let heldBytes = 0;
    const later = (action: () => void): void => {
      const dueAt = performance.now() + (faults.delayMs ?? 0) + random() * (faults.jitterMs ?? 0);
      queue = queue.then(async () => {
        const waitMs = dueAt - performance.now();
        if (waitMs > 0 && !to.destroyed) await new Promise((resolve) => setTimeout(resolve, waitMs));
        if (faults.outage === "silent") damaged.add(cut);
        else action();
      });
    };
    from.setNoDelay(true);
    from.on("error", () => {});
    from.on("close", () => later(() => to.end(cut)));
    from.on("data", (bytes) => {
      heldBytes += bytes.length;
      if (heldBytes > MAX_HELD_BYTES) from.pause();
      later(() =>
        to.write(bytes, () => {
          heldBytes -= bytes.length;
          if (heldBytes <= MAX_HELD_BYTES) from.resume();
        }),
      );
    });
  }

  const server = createServer((near) => {
    if (faults.outage === "refuse") return void near.destroy();
    accepted++;
    const generator = xoroshiro128plus(seeds.next());
    // Close seeds give close first numbers.
    generator.jump();
    const random = (): number => uniformFloat64(generator);
    const far = connect(targetPort, HOST);
    const cut = (): void => {
      clearTimeout(timer);
      links.delete(cut);
      near.destroy();
      far.destroy();
    };
    const [least, most] = faults.cutAfterMs ?? [0, 0];
    const timer = faults.cutAfterMs && setTimeout(cut, least + random() * (most - least));
    links.add(cut);
    forward(near, far, random, cut);
    forward(far, near, random, cut);
  }).listen({ port: 0, host: HOST, backlog: 2048 });
  await once(server, "listening");

  const { port } = server.address() as AddressInfo;
  const cutAll = (): void => {
    for (const cut of links) cut();
  };
  return {
    port,
    url: target.replace(url.host, `${HOST}:${port}`),
    get accepted() {
      return accepted;
    },
    set(next) {
      faults = next;
      if (next.outage === "silent") return;
      for (const cut of next.outage ? links : damaged) cut();
      damaged.clear();
    },
    cut: cutAll,
    async close() {
      cutAll();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}
