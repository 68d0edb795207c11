import {
  type BlockBatch,
  ByteWriter,
  Catalog,
  damaged,
  type FramedBatch,
  type Point,
  rangeOfDataSet,
  SIZES,
  type State,
  type StorageSnapshot,
  writeEntry,
} from "@stillopen/core/internal";
import { encodeNote, type StorageNote } from "../location/storage-note.js";
import type { LogPieces } from "../log/pieces.js";
import { ChangeBuffer } from "./buffer.js";
import type { ChangeIndex } from "./change-index.js";
import { LargeUndo } from "./large-undo.js";
import { LastChanges } from "./last-changes.js";
import type { Present } from "./presence.js";
import type { View } from "./view.js";

const STEP_BYTES = 16 * 2 ** 20;

/** `reaches` is the last position that it has any changes of. */
export type WriteBackBatch = BlockBatch & { readonly reaches: number };

export interface BatchSources {
  readonly pieces: LogPieces;
  noteOf(snapshot: StorageSnapshot): StorageNote;
  whoMayBePresent(): Promise<readonly Present[]>;
  holdIsOverLimit(watermark: number): Promise<boolean>;
  readLog(after: Point, through: number): AsyncIterable<FramedBatch>;
}

/** What takes storage towards a view. Undefined if there is nothing to do. */
export async function nextBatch(
  view: View,
  sources: BatchSources,
): Promise<WriteBackBatch | "held" | undefined> {
  const { revision, watermark } = view.snapshot;
  const note = sources.noteOf(view.snapshot);
  // In a bucket a view can be behind an undo that storage has begun on.
  const isIdle = !note.garbage?.length || note.undoing !== undefined;
  if (watermark === view.head.position && isIdle) return undefined;
  // Otherwise the hold is left out of the new note. That is how a holder learns of a lost lock.
  const isHeld =
    note.hold && (await sources.whoMayBePresent()).some(({ name }) => name === note.hold?.holder);
  if (isHeld && !(await sources.holdIsOverLimit(watermark))) return "held";

  if (view.undo?.position === watermark + 1) return undoStep(revision, note, sources);

  const { state, changes } =
    watermark < view.bufferFloor || view.undo
      ? await readStep(note.state, view.undo ? view.undo.position - 1 : view.head.position, sources)
      : { state: view.state as State, changes: view.buffer };
  const { position } = state.point;
  const live = new Set(idsOf(state));
  const dropped = new Set(
    [...idsOf(note.state), ...(note.garbage ?? [])].filter((id) => !live.has(id)),
  );
  const last = await LastChanges.of(changes, position);
  for (const id of last.dataSets) if (!live.has(id)) dropped.add(id);

  // A backup may have yet to copy what was dropped. One that comes after this look starts after the drop.
  const keep =
    dropped.size > 0 && (await sources.whoMayBePresent()).some(({ role }) => role === "backup");
  if (keep && position === watermark) return undefined;
  return {
    revision,
    watermark: position,
    reaches: position,
    note: encodeNote({ state, ancestry: note.ancestry, garbage: keep ? [...dropped] : undefined }),
    clear: [
      ...changes.clearedThrough(position).map(({ start, end }) => ({ start, end })),
      ...(keep ? [] : [...dropped].map(rangeOfDataSet)),
    ],
    block: await last.block((id) => keep || live.has(id)),
  };
}

/** A large undo goes to storage some pieces at a time. The watermark moves only with the last of them. */
async function undoStep(
  revision: number,
  { state, ancestry, garbage, undoing = 0 }: StorageNote,
  sources: BatchSources,
): Promise<WriteBackBatch> {
  const { position } = state.point;
  for await (const batch of sources.readLog(state.point, position + 1)) {
    const undo = LargeUndo.in(batch, sources.pieces);
    if (!undo) break;
    const block = new ByteWriter();
    let done = undoing;
    while (done < undo.pieceCount && block.length < SIZES.undoStepBytes)
      for (const { key, value } of await undo.writesIn(done++)) writeEntry(block, key, value);
    const catalog = new Catalog(state.dataSets, state.loading);
    for (const commit of batch.outline()) catalog.apply(commit);
    const next: StorageNote =
      done < undo.pieceCount
        ? { state, ancestry, garbage, undoing: done }
        : { state: catalog.stateAt(batch.end), ancestry, garbage };
    return {
      revision,
      watermark: next.state.point.position,
      reaches: undo.position,
      note: encodeNote(next),
      clear: [],
      block: block.finish(),
    };
  }
  throw damaged(`The log no longer has the undo at position ${position + 1}.`);
}

function idsOf({ dataSets, loading = [] }: State): number[] {
  return [...dataSets, ...loading].map(({ id }) => id);
}

/**
 * After an overflow the buffer lacks the oldest changes, and before a large undo nobody has kept the catalog.
 * Then both come from the log, some at a time.
 */
async function readStep(
  from: State,
  through: number,
  sources: BatchSources,
): Promise<{ state: State; changes: ChangeIndex }> {
  const catalog = new Catalog(from.dataSets, from.loading);
  const buffer = new ChangeBuffer(from.point.position);
  let { point } = from;
  for await (const batch of sources.readLog(point, through)) {
    for (const commit of batch.outline()) catalog.apply(commit);
    buffer.add(batch);
    point = batch.end;
    if (buffer.bytes >= STEP_BYTES) break;
  }
  return { state: catalog.stateAt(point), changes: buffer.changes };
}
