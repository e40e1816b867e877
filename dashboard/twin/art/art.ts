import type { Look, LookOf } from "../../../shared/world/looks.ts";
import type { AssetForm, AssetLibrary } from "./asset-library.ts";
import { Derived } from "./derived.ts";
import { LookSet } from "./look-set.ts";

const ASSET = "asset ";
/** All that can be made from one look or one shape of the scene. */
const MADE = ["texture", "material", "geometry", "parts", "figure"] as const;

/** Keeps an asset loaded that is still shown while its successor is loading. */
export class Art {
  readonly looks = new LookSet();
  readonly #library: AssetLibrary;
  readonly #derived = new Derived();
  readonly #leave: () => void;

  /** `onChange` is told when an asset has come. */
  constructor(library: AssetLibrary, onChange: () => void) {
    this.#library = library;
    this.#leave = library.join({
      assetNames: () =>
        [...this.#derived.readKeys()].filter((key) => key.startsWith(ASSET)).map((key) => key.slice(ASSET.length)),
      onAsset: (name) => {
        this.#derived.changed(ASSET + name);
        onChange();
      },
    });
  }

  /**
   * Returns a look, and records that whatever is being built depends on it, so that it is rebuilt when the look
   * changes.
   */
  look<Type extends Look["type"]>(name: string | undefined, type: Type): LookOf<Type> | undefined {
    this.#derived.read(`look ${name}`);
    return this.looks.get(name, type);
  }

  /** Like `look`, but for an asset. Returns undefined until the asset has loaded. */
  asset<Value>(name: string, form: AssetForm<Value>): Value | undefined {
    this.#derived.read(ASSET + name);
    return this.#library.get(name, form);
  }

  /** Holds an asset that is still shown while the one after it is on its way. */
  keep(name: string): void {
    this.#derived.read(ASSET + name);
  }

  made<Value>(
    what: (typeof MADE)[number],
    name: string,
    make: (last: Value | undefined) => Value,
    dispose?: (value: Value) => void,
  ): Value {
    return this.#derived.get(`${what} ${name}`, make, dispose);
  }

  /** Call this when a look, or a shape of the scene, has changed or is gone. */
  changed(name: string, isGone: boolean): void {
    this.#derived.changed(`look ${name}`);
    if (isGone) for (const what of MADE) this.#derived.drop(`${what} ${name}`);
  }

  dispose(): void {
    this.#derived.dropAll();
    this.#leave();
  }
}
