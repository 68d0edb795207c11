import { byteString } from "./bytes.js";
import type { StorageWrite } from "./contracts/data-set-storage.js";

const RECORD_OVERHEAD_BYTES = 96;
const SLICE = { records: 16_384, bytes: 4 * 2 ** 20 };

/**
 * The last after image of each record. They are kept as strings, which cost a fraction of what buffers
 * do, and keep no block of the log in memory.
 */
export class NetChanges {
  /** About what they take up. */
  bytes = 0;
  readonly #images = new Map<string, string | null>();

  put(key: Uint8Array, value: Uint8Array | undefined): void {
    const name = byteString(key);
    const earlier = this.#images.get(name);
    this.#images.set(name, value ? byteString(value) : null);
    this.bytes += (value?.length ?? 0) - (earlier?.length ?? 0);
    if (earlier === undefined) this.bytes += key.length + RECORD_OVERHEAD_BYTES;
  }

  /** In order of address, some at a time. */
  *slices(): Generator<StorageWrite[]> {
    const names = [...this.#images.keys()].sort();
    for (let next = 0; next < names.length; ) {
      const pairs: [string, string | null][] = [];
      let size = 0;
      while (next < names.length && pairs.length < SLICE.records && size < SLICE.bytes) {
        const name = names[next++] as string;
        const image = this.#images.get(name) ?? null;
        pairs.push([name, image]);
        size += name.length + (image?.length ?? 0);
      }
      const memory = Buffer.allocUnsafe(size);
      let at = 0;
      const place = (text: string): Buffer => {
        at += memory.write(text, at, "latin1");
        return memory.subarray(at - text.length, at);
      };
      yield pairs.map(([name, image]) => ({
        key: place(name),
        value: image === null ? undefined : place(image),
      }));
    }
  }
}
