import { byteString, fromByteString } from "./bytes.js";
import type { StorageWrite } from "./contracts/data-set-storage.js";
import { type AfterImage, applyRuns, isPatch } from "./patch.js";

const RECORD_OVERHEAD_BYTES = 96;
const PATCH_OVERHEAD_BYTES = 32;
const SLICE = { records: 16_384, bytes: 4 * 2 ** 20 };

/** The runs of one record's patches, in order, and the length of the record that they are for. */
export interface Patches {
  readonly length: number;
  readonly runs: string[];
}

/** A write, unless it has `patches`: those go over the record as the target has it. */
export interface NetChange extends StorageWrite {
  readonly patches?: Patches;
}

/**
 * A record that is absent, or has another length, is one that a fuzzy copy took after a later commit
 * had deleted or replaced it. It stays as it is, and the tallies show if no such commit comes.
 */
export function patched(
  record: Uint8Array | undefined,
  { length, runs }: Patches,
): Uint8Array | undefined {
  if (record?.length !== length) return record;
  const result = Buffer.from(record);
  for (const each of runs) applyRuns(result, fromByteString(each));
  return result;
}

/**
 * The last after image of each record, and the patches since. They are kept as strings, which cost a
 * fraction of what buffers do, and keep no block of the log in memory.
 */
export class NetChanges {
  /** About what they take up. */
  bytes = 0;
  /** Undefined for a record that has only patches. */
  readonly #images = new Map<string, string | null | undefined>();
  readonly #patches = new Map<string, Patches>();

  put(key: Uint8Array, after: AfterImage): void {
    const name = byteString(key);
    const earlier = this.#images.get(name);
    const patches = this.#patches.size > 0 ? this.#patches.get(name) : undefined;
    if (earlier === undefined && !patches) this.bytes += key.length + RECORD_OVERHEAD_BYTES;
    if (isPatch(after)) {
      const runs = byteString(after.runs);
      this.#images.set(name, earlier);
      if (patches) patches.runs.push(runs);
      else this.#patches.set(name, { length: after.length, runs: [runs] });
      this.bytes += runs.length + (patches ? PATCH_OVERHEAD_BYTES : 2 * RECORD_OVERHEAD_BYTES);
    } else {
      this.#images.set(name, after ? byteString(after) : null);
      if (patches) this.#patches.delete(name);
      this.bytes += (after?.length ?? 0) - (earlier?.length ?? 0);
    }
  }

  /** In order of address, some at a time. */
  *slices(): Generator<NetChange[]> {
    const names = [...this.#images.keys()].sort();
    for (let next = 0; next < names.length; ) {
      const start = next;
      let [size, patchedBytes] = [0, 0];
      while (
        next < names.length &&
        next - start < SLICE.records &&
        size + patchedBytes < SLICE.bytes
      ) {
        const name = names[next++] as string;
        size += name.length + (this.#images.get(name)?.length ?? 0);
        patchedBytes += this.#patches.get(name)?.length ?? 0;
      }
      const memory = Buffer.allocUnsafe(size);
      let at = 0;
      const place = (text: string): Buffer => {
        at += memory.write(text, at, "latin1");
        return memory.subarray(at - text.length, at);
      };
      yield names.slice(start, next).map((name) => {
        const [key, image, patches] = [
          place(name),
          this.#images.get(name),
          this.#patches.get(name),
        ];
        const value = typeof image === "string" ? place(image) : undefined;
        if (!patches) return { key, value };
        return image === undefined
          ? { key, value, patches }
          : { key, value: patched(value, patches) };
      });
    }
  }
}
