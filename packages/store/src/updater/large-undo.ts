import {
  type Change,
  compareKeys,
  type FramedBatch,
  type KeyRange,
  type Page,
  type PiecesName,
  rangeHolds,
  type ScanRequest,
  type StorageSnapshot,
  type StorageWrite,
  type StoredRecord,
  wholeImage,
} from "@stillopen/core/internal";
import { countWhile, flagged, Layer } from "@stillopen/objects/internal";
import type { LogPieces } from "../log/pieces.js";

const PIECES_KEPT = 4;

/**
 * A commit whose changes are all in pieces, in order of address. Until storage has them, they are read where
 * they lie. Nothing changed their records between `after` and the commit, so they go straight over any
 * snapshot that has reached `after`, and beneath all other changes.
 */
export class LargeUndo {
  readonly position: number;
  readonly after: number;
  readonly pieceCount: number;
  readonly #range: KeyRange;
  readonly #read: (index: number) => Promise<readonly Change[]>;
  /** The least recently used comes first. */
  readonly #kept = new Map<number, Promise<readonly Change[]>>();
  readonly #firstKeys = new Map<number, Uint8Array>();

  /** Such a commit is a batch by itself. */
  static in(batch: FramedBatch, pieces: LogPieces): LargeUndo | undefined {
    const event = batch.hasEvents ? batch.outline()[0]?.events[0] : undefined;
    return event?.type === "undo" ? new LargeUndo(batch.end.position, event, pieces) : undefined;
  }

  private constructor(
    position: number,
    event: { start: string; end: string; after: number; pieces: PiecesName },
    pieces: LogPieces,
  ) {
    this.position = position;
    this.after = event.after;
    this.pieceCount = event.pieces.count;
    this.#range = { start: Buffer.from(event.start, "hex"), end: Buffer.from(event.end, "hex") };
    this.#read = (index) => pieces.read(position, event.pieces.id, index);
  }

  async writesIn(piece: number): Promise<StorageWrite[]> {
    return (await this.#read(piece)).map(writeOf);
  }

  over(snapshot: StorageSnapshot): StorageSnapshot {
    const { revision, watermark, note } = snapshot;
    const layer = new Layer({ get: (key) => this.#get(key), scan: (each) => this.#scan(each) });
    return {
      revision,
      watermark,
      note,
      ...layer.over(snapshot),
      release: () => snapshot.release(),
    };
  }

  async #get(key: Uint8Array): Promise<Uint8Array | undefined> {
    if (!rangeHolds(this.#range, key)) return undefined;
    const changes = await this.#piece(await this.#pieceOf(key));
    const change = changes[countBelow(changes, key)];
    return change && compareKeys(change.key, key) === 0
      ? flagged(writeOf(change)).value
      : undefined;
  }

  async #scan(request: ScanRequest): Promise<Page> {
    const { start, end, reverse, maxRecords } = request;
    const isOutside =
      compareKeys(end, this.#range.start) <= 0 || compareKeys(this.#range.end, start) <= 0;
    let index = isOutside ? -1 : await this.#pieceOf(reverse ? end : start);
    for (; index >= 0 && index < this.pieceCount; index += reverse ? -1 : 1) {
      const changes = await this.#piece(index);
      const [from, to] = [countBelow(changes, start), countBelow(changes, end)];
      const goesOn = reverse ? from === 0 : to === changes.length;
      const taken = reverse
        ? changes.slice(Math.max(from, to - maxRecords), to).reverse()
        : changes.slice(from, Math.min(to, from + maxRecords));
      const records: StoredRecord[] = taken.map((change) => flagged(writeOf(change)));
      if (records.length > 0) return { records, more: goesOn || records.length < to - from };
      if (!goesOn) break;
    }
    return { records: [], more: false };
  }

  /** The last piece that starts at or below a key, or else the first. */
  async #pieceOf(key: Uint8Array): Promise<number> {
    let low = 0;
    for (let high = this.pieceCount - 1; low < high; ) {
      const middle = (low + high + 1) >> 1;
      if (compareKeys(await this.#firstKeyOf(middle), key) <= 0) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  async #firstKeyOf(index: number): Promise<Uint8Array> {
    const key =
      this.#firstKeys.get(index) ?? Uint8Array.from((await this.#piece(index))[0]?.key ?? []);
    this.#firstKeys.set(index, key);
    return key;
  }

  #piece(index: number): Promise<readonly Change[]> {
    const kept = this.#kept;
    const piece = kept.get(index) ?? this.#read(index);
    kept.delete(index);
    kept.set(index, piece);
    if (kept.size > PIECES_KEPT) kept.delete(kept.keys().next().value as number);
    piece.catch(() => kept.delete(index));
    return piece;
  }
}

function writeOf({ key, after }: Change): StorageWrite {
  return { key, value: wholeImage(after) };
}

function countBelow(changes: readonly Change[], key: Uint8Array): number {
  return countWhile(changes, (change) => compareKeys(change.key, key) < 0);
}
