import {
  type BlockBatch,
  Catalog,
  type FramedBatch,
  type Point,
  rangeOfDataSet,
  type State,
  type StorageSnapshot,
} from "@stillopen/core/internal";
import { encodeNote, type StorageNote } from "../location/storage-note.js";
import { ChangeBuffer } from "./buffer.js";
import type { ChangeIndex } from "./change-index.js";
import { LastChanges } from "./last-changes.js";
import type { Present } from "./presence.js";
import type { View } from "./view.js";

const STEP_BYTES = 16 * 2 ** 20;

export interface BatchSources {
  noteOf(snapshot: StorageSnapshot): StorageNote;
  whoMayBePresent(): Promise<readonly Present[]>;
  holdIsOverLimit(watermark: number): Promise<boolean>;
  readLog(after: Point, through: number): AsyncIterable<FramedBatch>;
}

/** What takes storage towards a view. Undefined if there is nothing to do. */
export async function nextBatch(
  view: View,
  sources: BatchSources,
): Promise<BlockBatch | "held" | undefined> {
  const { revision, watermark } = view.snapshot;
  const note = sources.noteOf(view.snapshot);
  if (watermark === view.head.position && !note.garbage?.length) return undefined;
  // Otherwise the hold is left out of the new note. That is how a holder learns of a lost lock.
  const isHeld =
    note.hold && (await sources.whoMayBePresent()).some(({ name }) => name === note.hold?.holder);
  if (isHeld && !(await sources.holdIsOverLimit(watermark))) return "held";

  const { state, changes } =
    watermark < view.bufferFloor
      ? await readStep(note.state, view.head.position, sources)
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
    note: encodeNote({ state, ancestry: note.ancestry, garbage: keep ? [...dropped] : undefined }),
    clear: [
      ...changes.clearedThrough(position).map(({ start, end }) => ({ start, end })),
      ...(keep ? [] : [...dropped].map(rangeOfDataSet)),
    ],
    block: await last.block((id) => keep || live.has(id)),
  };
}

function idsOf({ dataSets, loading = [] }: State): number[] {
  return [...dataSets, ...loading].map(({ id }) => id);
}

/** After an overflow the buffer lacks the oldest changes, so they come from the log, some at a time. */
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
