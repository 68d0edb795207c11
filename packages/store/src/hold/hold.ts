import { StillOpenError, throwIfAborted } from "@stillopen/core";
import { randomId } from "@stillopen/objects";
import type { Places } from "../location/place.js";
import { headOf, rewriteNote, type StorageHead } from "../location/storage-note.js";
import { Engine } from "../updater/engine.js";
import { placeMarkers, removeMarkers } from "./marker.js";

export interface HoldOptions {
  /** Says where the copy goes. The store then keeps its log for that copy, until this is detached. */
  readonly copyAt?: string | undefined;
  readonly signal?: AbortSignal | undefined;
}

export interface HoldInfo {
  readonly id: string;
  /** A copy with its logs has at least the commits up to here. */
  readonly position: number;
  /** A copy of the data alone needs the log after this position. */
  readonly logAfter: number;
}

/** Holds the backup system lock while `copy` runs: commits go on, and storage stands still. */
export async function holdAt<T>(
  places: Places,
  copy: (info: HoldInfo) => T | Promise<T>,
  { copyAt, signal }: HoldOptions,
): Promise<HoldInfo & { value: T }> {
  const engine = await Engine.open(places, { role: "hold", background: true, create: false });
  const { ledger } = engine;
  const id = randomId();
  try {
    if (!(await engine.parts.coordinator.acquire("hold", engine.name))) {
      throw new StillOpenError("LOCKED", `Someone else has a hold on ${places.data.location}.`, {
        hint: "Wait until that copy is made.",
      });
    }
    const { head, position } = await freeze(engine, id, signal);
    const info = { id, position, logAfter: head.watermark };
    let value: T;
    let kept: boolean;
    try {
      await ledger.remember({
        id,
        kind: "hold",
        location: copyAt ?? null,
        logAfter: head.watermark,
        time: Date.now(),
      });
      value = await copy(info);
    } finally {
      kept = await rewriteNote(engine.storage, head, { ...engine.noteOf(head), hold: undefined });
      // Otherwise they may be the next holder's.
      if (kept) await removeMarkers(places, ["data"]);
    }
    if (!kept) {
      throw new StillOpenError(
        "LOCK_LOST",
        `The hold on ${places.data.location} lapsed while the copy was being made.`,
        {
          hint: "The copy may be torn. Discard it, and make it again. A hold ends when its log passes the backlog limit.",
        },
      );
    }
    if (copyAt !== undefined)
      await ledger.attach({ repository: id, location: copyAt, ...engine.noteOf(head).state.point });
    await ledger.finish(id);
    return { ...info, value };
  } finally {
    await engine.close(false);
  }
}

/**
 * Puts the hold in storage's note. That is a batch too, so any write-back under way loses its race,
 * and any later one shows in the revision.
 */
async function freeze(
  engine: Engine,
  id: string,
  signal: AbortSignal | undefined,
): Promise<{ head: StorageHead; position: number }> {
  const fingerprints = await placeMarkers(engine.places, id);
  // The less log a copy needs, the better.
  await engine.writeBack.through((await engine.state()).point.position, signal);
  for (;;) {
    throwIfAborted(signal);
    const before = await headOf(engine.storage);
    const { position } = (await engine.state()).point;
    // A copy has to be of one position.
    if (engine.noteOf(before).undoing !== undefined) {
      await engine.writeBack.through(before.watermark + 1, signal);
      continue;
    }
    const hold = { id, holder: engine.name, position, fingerprints, revision: before.revision + 1 };
    if (await rewriteNote(engine.storage, before, { ...engine.noteOf(before), hold })) {
      return { head: { ...before, revision: before.revision + 1 }, position };
    }
  }
}
