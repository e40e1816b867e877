import { createHash, randomBytes } from "node:crypto";
import { EventEmitter } from "node:events";
import type { TokenInfo, TokenScope } from "../../shared/api/access.ts";
import type { Store, Table } from "../store/store.ts";

/** A fast hash is enough for 192 random bits. A token that a person chose is never stored. */
const hashOf = (token: string): string => createHash("sha256").update(token).digest("hex");

export const newSecret = (): string => `pt_${randomBytes(24).toString("base64url")}`;

/** Names a token in lists and logs without giving it away. */
export const tokenId = (token: string): string => hashOf(token).slice(0, 12);

/** The tokens in force, by the hash of their secret. */
export class Tokens {
  readonly #store: Store;
  readonly #table: Table<TokenInfo>;
  readonly #stored = new Map<string, TokenInfo>();
  readonly #forThisRun = new Map<string, TokenInfo>();
  readonly #revocations = new EventEmitter().setMaxListeners(0);

  private constructor(store: Store) {
    this.#store = store;
    this.#table = store.table("tokens");
  }

  static async load(store: Store): Promise<Tokens> {
    const tokens = new Tokens(store);
    for (const [hash, info] of await tokens.#table.list()) tokens.#stored.set(hash, info);
    return tokens;
  }

  async create(scope: TokenScope): Promise<TokenInfo & { token: string }> {
    const token = newSecret();
    const info = { ...scope, id: tokenId(token), createdAt: Date.now() };
    this.#stored.set(hashOf(token), info);
    this.#table.put(hashOf(token), info);
    await this.#store.committed();
    return { ...info, token };
  }

  /** Accepts an operator's token until the console stops. */
  allowForThisRun(name: string, token: string): void {
    this.#forThisRun.set(hashOf(token), { role: "operator", name, id: name, createdAt: Date.now() });
  }

  find(token: string): TokenInfo | undefined {
    const hash = hashOf(token);
    return this.#stored.get(hash) ?? this.#forThisRun.get(hash);
  }

  list(): TokenInfo[] {
    return [...this.#stored.values()].sort((a, b) => a.createdAt - b.createdAt);
  }

  /** Returns false if no token has this id. */
  async revoke(id: string): Promise<boolean> {
    const [hash] = [...this.#stored].find(([, info]) => info.id === id) ?? [];
    if (!hash) return false;
    this.#stored.delete(hash);
    this.#table.delete(hash);
    await this.#store.committed();
    this.#revocations.emit(id);
    return true;
  }

  /** Returns the function that ends the watch. */
  onRevoked(id: string, listener: () => void): () => void {
    this.#revocations.once(id, listener);
    return () => this.#revocations.off(id, listener);
  }
}
