import {
  dataSetOf,
  type KeyRange,
  type State,
  StillOpenError,
  type StorageSnapshot,
} from "@stillopen/core";
import type { StorageNote } from "../location/storage-note.js";

/**
 * A snapshot needs the records of data sets that are dropped while it runs. They are kept only
 * while its lease shows, and without this their loss would pass for damage at the source.
 */
export class DroppedWatch {
  readonly #needed: ReadonlySet<number>;
  readonly #noteOf: (snapshot: StorageSnapshot) => StorageNote;
  #stored: { readonly revision: number; readonly ids: ReadonlySet<number> } | undefined;

  constructor(timeZero: State, noteOf: (snapshot: StorageSnapshot) => StorageNote) {
    this.#needed = new Set(timeZero.dataSets.flatMap(({ id, count }) => (count > 0 ? [id] : [])));
    this.#noteOf = noteOf;
  }

  /** For a read that found nothing. */
  check(snapshot: StorageSnapshot, range: KeyRange): void {
    const id = dataSetOf(range.start);
    if (!this.#needed.has(id)) return;
    if (this.#stored?.revision !== snapshot.revision) {
      const { state, garbage = [] } = this.#noteOf(snapshot);
      const ids = new Set([...state.dataSets.map((each) => each.id), ...garbage]);
      this.#stored = { revision: snapshot.revision, ids };
    }
    if (this.#stored.ids.has(id)) return;
    const message = "This backup was held up until a dropped data set that it needs was removed.";
    throw new StillOpenError("RETIRED", message, { hint: "Nothing was published. Run it again." });
  }
}
