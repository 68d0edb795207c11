import type { StorageWrite } from "@stillopen/core";
import type { EntryStream } from "@stillopen/objects/internal";

/**
 * The writes that turn the records `before` into the records `now`, both in order of address. It
 * yields for each piece of `now` before it asks for the next, whose memory may be the same.
 */
export async function* differences(now: EntryStream, before: EntryStream): EntryStream {
  const pieces = before[Symbol.asyncIterator]();
  let piece: readonly StorageWrite[] | undefined = [];
  let index = 0;
  const refill = async (): Promise<void> => {
    while (piece && index === piece.length) [piece, index] = [(await pieces.next()).value, 0];
  };
  try {
    await refill();
    for await (const records of now) {
      let writes: StorageWrite[] = [];
      for (const record of records) {
        let isSame = false;
        for (let old = piece?.[index]; old; old = piece?.[index]) {
          const order = Buffer.compare(old.key, record.key);
          if (order > 0) break;
          if (order < 0) writes.push({ key: old.key, value: undefined });
          else isSame = Buffer.compare(old.value as Uint8Array, record.value as Uint8Array) === 0;
          if (++index < (piece?.length ?? 0)) continue;
          // A long stretch of deletions must not pile up.
          yield writes;
          writes = [];
          await refill();
        }
        if (!isSame) writes.push(record);
      }
      yield writes;
    }
    for (; piece; await refill()) {
      yield piece.slice(index).map(({ key }) => ({ key, value: undefined }));
      index = piece.length;
    }
  } finally {
    await pieces.return?.();
  }
}
