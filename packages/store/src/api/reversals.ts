import {
  asBuffer,
  byteString,
  type Commit,
  changesIn,
  fromByteString,
  type KeyRange,
  SIZES,
  StillOpenError,
  type StorageWrite,
  wholeImage,
} from "@stillopen/core/internal";
import { type Layer, ScratchMap } from "@stillopen/objects/internal";

/** About what a record costs in memory, beyond its bytes. */
const RECORD_BYTES = 256;
const MOST_CONFLICTS_LISTED = 100_000;

/** One record's values on either side of the range. */
export interface Reversal {
  readonly key: Uint8Array;
  readonly before: Uint8Array | undefined;
  readonly after: Uint8Array | undefined;
}

/** A record that has changed since, and the first commit that did it, if that is known. */
export interface Conflict {
  readonly key: Uint8Array;
  readonly position: number | undefined;
}

/** The net change of a range of commits, record by record. What is too much for memory goes to scratch space. */
export class Reversals {
  readonly conflicts = new Map<string, Conflict>();
  /** Past those that are listed, a record counts once for each of its changes. */
  conflictCount = 0;
  readonly #inMemory = new Map<string, Reversal>();
  #bytes = 0;
  #spilled: { readonly before: ScratchMap; readonly after: ScratchMap } | undefined;
  #layer: Layer | undefined;
  #lowest: string | undefined;
  #highest = "";

  get isLarge(): boolean {
    return this.#spilled !== undefined;
  }

  /** All of its records lie in this. */
  get range(): KeyRange {
    return { start: fromByteString(this.#lowest ?? ""), end: fromByteString(`${this.#highest}\0`) };
  }

  get hasConflicts(): boolean {
    return this.conflictCount > 0;
  }

  /** Takes the range's commits in order, before any other call. */
  async add(commit: Commit): Promise<void> {
    const { position, events } = commit;
    if (events.some(({ type }) => type === "drop" || type === "load")) {
      throw new StillOpenError(
        "UNSUPPORTED",
        `Position ${position} dropped or loaded a data set, and has no before images.`,
        {
          hint: "Restore that data set to an earlier position instead.",
        },
      );
    }
    for await (const parts of changesIn([commit])) {
      for (const { changes } of parts) this.#add(changes);
      // Once it has spilled, scratch space does the gathering.
      if (this.#spilled || this.#bytes > SIZES.undoMemoryBytes) await this.#spill();
    }
  }

  /** For a commit after the range. */
  async noteLater(commit: Commit): Promise<void> {
    for await (const parts of changesIn([commit])) {
      const keys = parts.flatMap(({ changes }) => changes.map(({ key }) => key));
      await this.noteChanged(keys, commit.position);
    }
  }

  /** For records that have changed after the range. */
  async noteChanged(keys: readonly Uint8Array[], position?: number): Promise<void> {
    this.#layer ??= await this.#spilled?.after.layer();
    for (const key of keys) {
      const name = byteString(key);
      if (name < (this.#lowest ?? "") || name > this.#highest || this.conflicts.has(name)) continue;
      if (!(this.#layer ? await this.#layer.has(key) : this.#inMemory.has(name))) continue;
      if (++this.conflictCount <= MOST_CONFLICTS_LISTED)
        this.conflicts.set(name, { key: Buffer.from(key), position });
    }
  }

  /** Those whose value has changed, some at a time. If they are many, they come in order of address. */
  async *list(): AsyncGenerator<Reversal[]> {
    const isChanged = ({ before, after }: Reversal): boolean => !same(before, after);
    if (!this.#spilled) return yield [...this.#inMemory.values()].filter(isChanged);
    // Making the layer moves what scratch space has in memory, which must not happen under a stream.
    this.#layer ??= await this.#spilled.after.layer();
    // Both have the same keys.
    const afters = this.#spilled.after.entries()[Symbol.asyncIterator]();
    let waiting: readonly StorageWrite[] = [];
    for await (const befores of this.#spilled.before.entries()) {
      while (waiting.length < befores.length)
        waiting = [...waiting, ...(await afters.next()).value];
      yield befores
        .map(({ key, value }, index) => ({ key, before: value, after: waiting[index]?.value }))
        .filter(isChanged);
      waiting = waiting.slice(befores.length);
    }
  }

  async close(): Promise<void> {
    await Promise.allSettled([this.#spilled?.before.close(), this.#spilled?.after.close()]);
  }

  #add(changes: Commit["changes"]): void {
    for (const { key, ...images } of changes) {
      const name = byteString(key);
      const known = this.#inMemory.get(name);
      // Copies, so that they do not keep the whole log in memory.
      const before = known ? known.before : copyOf(images.before as Uint8Array | undefined);
      const after = copyOf(wholeImage(images.after));
      if (!known) this.#bytes += RECORD_BYTES + key.length + (before?.length ?? 0);
      this.#bytes += (after?.length ?? 0) - (known?.after?.length ?? 0);
      this.#inMemory.set(name, { key, before, after });
      if (this.#lowest === undefined || name < this.#lowest) this.#lowest = name;
      if (name > this.#highest) this.#highest = name;
    }
  }

  async #spill(): Promise<void> {
    this.#spilled ??= { before: new ScratchMap("first"), after: new ScratchMap("last") };
    const all = [...this.#inMemory.values()];
    this.#inMemory.clear();
    this.#bytes = 0;
    await this.#spilled.before.put(all.map(({ key, before }) => ({ key, value: before })));
    await this.#spilled.after.put(all.map(({ key, after }) => ({ key, value: after })));
  }
}

export function replacedError(): StillOpenError {
  return new StillOpenError(
    "CONFLICT",
    "A data set that those commits changed has since been dropped or loaded.",
    { hint: "Nothing was changed. Restore to an earlier position instead." },
  );
}

const copyOf = (bytes: Uint8Array | undefined): Buffer | undefined => bytes && Buffer.from(bytes);

export function same(a: Uint8Array | undefined, b: Uint8Array | undefined): boolean {
  return a && b ? asBuffer(a).equals(b) : a === b;
}
