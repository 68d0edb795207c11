import {
  type Ancestry,
  ancestrySchema,
  decodeJson,
  encodeJson,
  NO_ANCESTRY,
  type State,
  type StorageSnapshot,
  stateSchema,
} from "@stillopen/core";
import * as v from "valibot";
import { type Identity, restoreIncomplete } from "./identity.js";

/** What storage keeps beside its watermark. A restore writes it last, which makes the store whole. */
export interface StorageNote {
  readonly state: State;
  readonly ancestry: Ancestry;
}

const noteSchema = v.object({ state: stateSchema, ancestry: ancestrySchema });

export function encodeNote(note: StorageNote): Buffer {
  return encodeJson(note);
}

export function readNote(
  snapshot: StorageSnapshot,
  identity: Identity,
  location: string,
): StorageNote {
  if (snapshot.note.length > 0)
    return decodeJson(noteSchema, snapshot.note, `The catalog of ${location}`);
  if (identity.by === "restore") throw restoreIncomplete(location);
  const point = { position: 0, time: 0, stamp: identity.timeline };
  return { state: { point, dataSets: [] }, ancestry: NO_ANCESTRY };
}
