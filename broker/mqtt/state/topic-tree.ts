class Level<T> {
  /** Most levels are the last of their topic, and an empty map takes more room than all else of them. */
  below?: Map<string, Level<T>>;
  value?: T;
}

/** A wildcard at the first level matches no `$` topic [MQTT-4.7.2-1]. */
const isHidden = (name: string, depth: number): boolean => depth === 0 && name.startsWith("$");

/** Values by topic or by filter. A lookup costs as much as what it finds, however much the tree holds. */
export class TopicTree<T> {
  readonly #root = new Level<T>();

  get(key: string): T | undefined {
    let level: Level<T> | undefined = this.#root;
    for (const name of key.split("/")) level = level?.below?.get(name);
    return level?.value;
  }

  set(key: string, value: T): void {
    let level = this.#root;
    for (const name of key.split("/")) {
      level.below ??= new Map();
      const next = level.below.get(name) ?? new Level<T>();
      level.below.set(name, next);
      level = next;
    }
    level.value = value;
  }

  delete(key: string): void {
    const prune = (level: Level<T>, [name, ...rest]: string[]): boolean => {
      if (name === undefined) level.value = undefined;
      const next = name === undefined ? undefined : level.below?.get(name);
      if (name !== undefined && next && prune(next, rest)) level.below?.delete(name);
      return level.value === undefined && !level.below?.size;
    };
    prune(this.#root, key.split("/"));
  }

  /** In a tree of filters, the values of those that match a topic. */
  matching(topic: string): T[] {
    const names = topic.split("/");
    const found: T[] = [];
    const visit = (level: Level<T> | undefined, depth: number): void => {
      if (!level) return;
      const name = names[depth];
      const wild = !isHidden(name ?? "", depth);
      const rest = wild ? level.below?.get("#")?.value : undefined;
      if (rest !== undefined) found.push(rest);
      if (name !== undefined) {
        if (wild) visit(level.below?.get("+"), depth + 1);
        visit(level.below?.get(name), depth + 1);
      } else if (level.value !== undefined) {
        found.push(level.value);
      }
    };
    visit(this.#root, 0);
    return found;
  }

  /** In a tree of topics, the values of those that a filter matches. */
  matchedBy(filter: string): T[] {
    const names = filter.split("/");
    const found: T[] = [];
    const visit = (level: Level<T> | undefined, depth: number): void => {
      if (!level) return;
      const name = depth >= names.length && names.at(-1) === "#" ? "#" : names[depth];
      if ((name === undefined || name === "#") && level.value !== undefined) found.push(level.value);
      if (name === "#" || name === "+") {
        for (const [below, next] of level.below ?? []) if (!isHidden(below, depth)) visit(next, depth + 1);
      } else if (name !== undefined) {
        visit(level.below?.get(name), depth + 1);
      }
    };
    visit(this.#root, 0);
    return found;
  }
}
