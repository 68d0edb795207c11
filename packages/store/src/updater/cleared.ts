import {
  compareKeys,
  type FramedBatch,
  type KeyRange,
  rangeHolds,
  type StorageSnapshot,
} from "@stillopen/core/internal";

/** A range that a commit emptied without listing its records. */
export interface Cleared extends KeyRange {
  readonly position: number;
}

/** The ranges of a batch's large clears, or of its large undos. */
export function rangesIn(batch: FramedBatch, type: "clear" | "undo"): Cleared[] {
  return batch.outline().flatMap(({ position, events }) =>
    events.flatMap((event) =>
      event.type === type
        ? [
            {
              position,
              start: Buffer.from(event.start, "hex"),
              end: Buffer.from(event.end, "hex"),
            },
          ]
        : [],
    ),
  );
}

export function overlap(a: KeyRange, b: KeyRange): boolean {
  return compareKeys(a.start, b.end) < 0 && compareKeys(b.start, a.end) < 0;
}

/** A snapshot as it would be with these ranges emptied. It never reads what lies in them. */
export function without(snapshot: StorageSnapshot, ranges: readonly KeyRange[]): StorageSnapshot {
  if (ranges.length === 0) return snapshot;
  const { revision, watermark, note } = snapshot;
  const isCleared = (key: Uint8Array): boolean => ranges.some((range) => rangeHolds(range, key));
  return {
    ...{ revision, watermark, note },
    get: async (key) => (isCleared(key) ? undefined : snapshot.get(key)),
    async scan(request) {
      const parts = ranges.reduce<KeyRange[]>(
        (left, range) => left.flatMap((part) => outside(part, range)),
        [request],
      );
      if (request.reverse) parts.reverse();
      for (const [index, { start, end }] of parts.entries()) {
        const { records, more } = await snapshot.scan({ ...request, start, end });
        if (records.length > 0) return { records, more: more || index + 1 < parts.length };
      }
      return { records: [], more: false };
    },
    release: () => snapshot.release(),
  };
}

/** What is left of a range, in order. */
function outside(range: KeyRange, cut: KeyRange): KeyRange[] {
  if (!overlap(range, cut)) return [range];
  return [
    { start: range.start, end: cut.start },
    { start: cut.end, end: range.end },
  ].filter(({ start, end }) => compareKeys(start, end) < 0);
}
