import {
  type Ancestry,
  ancestrySchema,
  type DataSetStorage,
  damaged,
  decodeJson,
  encodeJson,
  idSchema,
  NO_ANCESTRY,
  naturalSchema,
  positionSchema,
  type State,
  type StorageSnapshot,
  stateSchema,
} from "@stillopen/core/internal";
import * as v from "valibot";
import { type Identity, restoreIncomplete } from "./identity.js";

/** Freezes storage while its holder lives, and lets a copy know that it is one. */
const holdSchema = v.object({
  id: idSchema,
  holder: v.string(),
  /** The head when the hold began. */
  position: naturalSchema,
  /** Storage's, while it is held. */
  revision: naturalSchema,
  /** Of the hold's marker objects in the original's two locations. */
  fingerprints: v.object({ data: v.string(), logs: v.string() }),
  /** In a copy: how far a recovery has set out to go, and its new timeline once it got there. */
  recoveringTo: v.optional(naturalSchema),
  becoming: v.optional(idSchema),
});
export type HoldNote = v.InferOutput<typeof holdSchema>;

/** What storage keeps beside its watermark. A restore writes it last, which makes the store whole. */
export interface StorageNote {
  readonly state: State;
  readonly ancestry: Ancestry;
  /** Dropped data sets whose records are still there, because a backup was running. */
  readonly garbage?: readonly number[] | undefined;
  readonly hold?: HoldNote | undefined;
  /** Storage also has this many pieces of the next commit, which is a large undo, and lacks the rest. */
  readonly undoing?: number | undefined;
  /** A refresh is on its way to this state, in several batches, and to a new timeline if it names one. */
  readonly refreshing?: { readonly timeline?: string | undefined } | undefined;
}

const noteSchema = v.object({
  state: stateSchema,
  ancestry: ancestrySchema,
  garbage: v.optional(v.array(positionSchema)),
  hold: v.optional(holdSchema),
  undoing: v.optional(naturalSchema),
  refreshing: v.optional(v.object({ timeline: v.optional(idSchema) })),
});

export function encodeNote(note: StorageNote): Buffer {
  return encodeJson(note);
}

export function readNote(
  { note: bytes, watermark }: Omit<StorageHead, "revision">,
  identity: Identity,
  location: string,
): StorageNote {
  const what = `The catalog of ${location}`;
  if (bytes.length === 0 && identity.by === "restore") throw restoreIncomplete(location);
  const point = { position: 0, time: 0, stamp: identity.timeline };
  const note =
    bytes.length > 0
      ? decodeJson(noteSchema, bytes, what)
      : { state: { point, dataSets: [] }, ancestry: NO_ANCESTRY };
  if ("refreshing" in note) throw restoreIncomplete(location);
  if (note.state.point.position === watermark) return note;
  throw damaged(`${what} is not of position ${watermark}, as its records are.`);
}

/** Its watermark is 0 meanwhile, so that a release which knows no refresh refuses the store too. */
export function readUnfinishedRefresh({
  note,
  watermark,
}: Omit<StorageHead, "revision">): StorageNote | undefined {
  const found =
    watermark === 0 && note.length > 0
      ? decodeJson(noteSchema, note, "A store's catalog")
      : undefined;
  return found?.refreshing && found;
}

export type StorageHead = Pick<StorageSnapshot, "revision" | "watermark" | "note">;

export async function headOf(storage: Pick<DataSetStorage, "snapshot">): Promise<StorageHead> {
  const snapshot = await storage.snapshot();
  const { revision, watermark, note } = snapshot;
  snapshot.release();
  return { revision, watermark, note };
}

/** Replaces the note alone. False if storage has moved on from `head`. */
export function rewriteNote(
  storage: DataSetStorage,
  head: Pick<StorageHead, "revision">,
  note: StorageNote,
): Promise<boolean> {
  const watermark = note.state.point.position;
  return storage.apply({
    revision: head.revision,
    watermark,
    note: encodeNote(note),
    clear: [],
    writes: [],
  });
}
