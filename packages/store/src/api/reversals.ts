import {
  asBuffer,
  byteString,
  type Commit,
  StillOpenError,
  wholeImage,
} from "@stillopen/core/internal";
import { checkLimit, LIMITS } from "../limits.js";

/** About what a record costs in memory, beyond its bytes. */
const RECORD_BYTES = 256;

/** One record's values on either side of the range. */
export interface Reversal {
  readonly key: Uint8Array;
  readonly before: Uint8Array | undefined;
  after: Uint8Array | undefined;
  /** The first commit after the range that changed it. */
  changedAt?: number;
}

/** The net change of a range of commits, record by record, within a limit. */
export class Reversals {
  readonly #byName = new Map<string, Reversal>();
  #bytes = 0;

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
    for await (const changes of commit.pieces?.read() ?? []) this.#add(changes);
    this.#add(commit.changes);
  }

  #add(changes: Commit["changes"]): void {
    for (const { key, before, after } of changes) {
      const name = byteString(key);
      const known = this.#byName.get(name);
      // Copies, so that they do not keep the whole log in memory.
      const reversal = known ?? {
        key,
        before: copyOf(before as Uint8Array | undefined),
        after: undefined,
      };
      if (!known) this.#bytes += RECORD_BYTES + key.length + (reversal.before?.length ?? 0);
      this.#bytes += (after?.length ?? 0) - (reversal.after?.length ?? 0);
      checkLimit(
        "The undo's size in bytes",
        this.#bytes,
        LIMITS.undoBytes,
        "Nothing was changed. Undo fewer commits at a time, or restore to an earlier position.",
      );
      this.#byName.set(name, { ...reversal, after: copyOf(wholeImage(after)) });
    }
  }

  async noteLater({ position, changes, pieces }: Commit): Promise<void> {
    for await (const some of pieces?.read() ?? []) this.#noteLater(position, some);
    this.#noteLater(position, changes);
  }

  #noteLater(position: number, changes: Commit["changes"]): void {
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
