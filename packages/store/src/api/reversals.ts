import {
  asBuffer,
  byteString,
  type Commit,
  StillOpenError,
  wholeImage,
} from "@stillopen/core/internal";
import { BYTES_PER_CHANGE, checkTransactionSize } from "../limits.js";

/** One record's values on either side of the range. */
export interface Reversal {
  readonly key: Uint8Array;
  readonly before: Uint8Array | undefined;
  after: Uint8Array | undefined;
  /** The first commit after the range that changed it. */
  changedAt?: number;
}

/** The net change of a range of commits, record by record, within the size of one transaction. */
export class Reversals {
  readonly #byName = new Map<string, Reversal>();
  #bytes = 0;

  add({ position, events, changes }: Commit): void {
    if (events.some(({ type }) => type === "drop" || type === "load")) {
      throw new StillOpenError(
        "UNSUPPORTED",
        `Position ${position} dropped or loaded a data set, and has no before images.`,
        {
          hint: "Restore that data set to an earlier position instead.",
        },
      );
    }
    for (const { key, before, after } of changes) {
      const name = byteString(key);
      const known = this.#byName.get(name);
      // Copies, so that they do not keep the whole log in memory.
      const reversal = known ?? {
        key,
        before: copyOf(before as Uint8Array | undefined),
        after: undefined,
      };
      if (!known) this.#bytes += BYTES_PER_CHANGE + key.length + (reversal.before?.length ?? 0);
      this.#bytes += (after?.length ?? 0) - (reversal.after?.length ?? 0);
      checkTransactionSize(this.#bytes);
      this.#byName.set(name, { ...reversal, after: copyOf(wholeImage(after)) });
    }
  }

  noteLater({ position, changes }: Commit): void {
    for (const { key } of changes) {
      const reversal = this.#byName.get(byteString(key));
      if (reversal) reversal.changedAt ??= position;
    }
  }

  list(): Reversal[] {
    return [...this.#byName.values()].filter(
      ({ before, after, changedAt }) => changedAt || !same(before, after),
    );
  }
}

const copyOf = (bytes: Uint8Array | undefined): Buffer | undefined => bytes && Buffer.from(bytes);

export function same(a: Uint8Array | undefined, b: Uint8Array | undefined): boolean {
  return a && b ? asBuffer(a).equals(b) : a === b;
}
