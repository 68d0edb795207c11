export interface Stored {
  readonly id: string;
  readonly key: string;
  readonly time: number;
  readonly bytes: Buffer;
  lockedUntil: number;
  /** When it stopped being current, and whether a delete did that. */
  ended?: { readonly time: number; readonly byDelete: boolean };
}

/** Every version of a stand-in's objects. */
export class Shelf {
  /** By key, oldest first. */
  readonly #versions = new Map<string, Stored[]>();
  #count = 0;

  current(key: string): Stored | undefined {
    const last = this.#versions.get(key)?.at(-1);
    return last?.ended ? undefined : last;
  }

  find(key: string, id: string): Stored | undefined {
    return this.#versions.get(key)?.find((each) => each.id === id);
  }

  put(
    key: string,
    bytes: Buffer,
    lockedUntil: number,
    idOf: (count: number) => string = String,
  ): Stored {
    const [time, before] = [Date.now(), this.current(key)];
    if (before) before.ended = { time, byDelete: false };
    const stored = { id: idOf(++this.#count), key, time, bytes, lockedUntil };
    this.#versions.set(key, [...(this.#versions.get(key) ?? []), stored]);
    return stored;
  }

  delete(key: string): void {
    const before = this.current(key);
    if (before) before.ended = { time: Date.now(), byDelete: true };
  }

  /** Destroys every version that no lock protects, as a thief or a lifecycle rule would. */
  destroyUnlocked(): void {
    for (const [key, versions] of this.#versions)
      this.#versions.set(
        key,
        versions.filter(({ lockedUntil }) => lockedUntil > Date.now()),
      );
  }

  /** In order of key, and each key's oldest first. */
  under(prefix: string): Stored[] {
    const keys = [...this.#versions.keys()].filter((key) => key.startsWith(prefix)).sort();
    return keys.flatMap((key) => this.#versions.get(key) ?? []);
  }
}
