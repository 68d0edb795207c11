import {
  type Ancestry,
  type DataSetStorage,
  dataSetOf,
  EVERY_ADDRESS,
  entriesIn,
  type ForwardRecovery,
  type HeldCopy,
  type KeyRange,
  type LoadEvent,
  type RecordEditor,
  type State,
  type StorageWrite,
  type SurvivingLogs,
  successorOf,
} from "@stillopen/core/internal";
import { LEASE_FOLDER, randomId } from "@stillopen/objects/internal";
import { StorageWriter } from "../backup/storage-writer.js";
import { StoreFormat } from "../location/format.js";
import { startTimeline } from "../location/new-timeline.js";
import { writeOrigin } from "../location/origin.js";
import { type LogParts, RESTORE_LEASE } from "../location/parts.js";
import type { Places } from "../location/place.js";
import { encodeNote, type HoldNote, type StorageNote } from "../location/storage-note.js";

import { removeMarkers } from "./marker.js";

export interface Opened {
  readonly places: Places;
  readonly storage: DataSetStorage;
  readonly parts: LogParts;
  readonly timeline: string;
  readonly logs: SurvivingLogs | undefined;
  readonly revision: number;
  readonly note: StorageNote;
  readonly hold: HoldNote;
}

/** A copy made under a hold, on its way to being a store. */
export class StoreCopy implements HeldCopy, RecordEditor {
  readonly editor: RecordEditor = this;
  readonly location: string;
  readonly timeline: string;
  readonly ancestry: Ancestry;
  readonly state: State;
  readonly heldAt: number;
  readonly floor: number;
  readonly logs: SurvivingLogs | undefined;
  readonly #opened: Opened;
  readonly #writer: StorageWriter;
  #note: StorageNote;

  constructor(opened: Opened) {
    const { note, hold } = opened;
    this.location = opened.places.data.location;
    this.timeline = opened.timeline;
    this.ancestry = note.ancestry;
    this.state = note.state;
    this.heldAt = hold.position;
    this.floor = hold.recoveringTo ?? note.state.point.position;
    this.logs = opened.logs;
    this.#opened = opened;
    const format = new StoreFormat(opened.places, opened.parts.coordinator);
    this.#writer = new StorageWriter(opened.storage, opened.revision, format);
    this.#note = note;
  }

  get recovering(): boolean {
    return this.#opened.hold.recoveringTo !== undefined;
  }

  /** Its data is recovered, and only the change of timeline was cut short. */
  get becoming(): string | undefined {
    return this.#opened.hold.becoming;
  }

  /** Counting every record also proves that the other tool copied them all. */
  async begin(position: number, recovery: ForwardRecovery): Promise<void> {
    this.#note = { ...this.#note, hold: { ...this.#opened.hold, recoveringTo: position } };
    await this.write([], []);
    const snapshot = await this.#opened.storage.snapshot();
    try {
      for (let range: KeyRange | undefined = EVERY_ADDRESS; range; ) {
        const { records, more } = await snapshot.scan({
          ...range,
          maxRecords: 8192,
          maxBytes: 2 ** 20,
        });
        recovery.count(records);
        const last: StorageWrite | undefined = records.at(-1);
        range = more && last ? { ...EVERY_ADDRESS, start: successorOf(last.key) } : undefined;
      }
    } finally {
      snapshot.release();
    }
  }

  has({ dataSet, revision }: LoadEvent): boolean {
    const wasLoading = this.state.loading?.some(({ id }) => id === dataSet) ?? false;
    return wasLoading && revision < this.#opened.hold.revision;
  }

  load(block: Uint8Array): Promise<void> {
    // Storage may keep the writes, and the block's memory is used again.
    return this.write(entriesIn(Buffer.from(block)), []);
  }

  write(writes: readonly StorageWrite[], clear: readonly KeyRange[]): Promise<void> {
    // If this recovery is cut short, the next must not count on a load that has been cleared.
    const { state } = this.#note;
    const cleared = clear.map(({ start }) => dataSetOf(start));
    const loading = state.loading?.filter(({ id }) => !cleared.includes(id));
    this.#note = { ...this.#note, state: { ...state, loading } };
    return this.#writer.apply({
      watermark: this.#note.state.point.position,
      note: encodeNote(this.#note),
      clear,
      writes,
    });
  }

  read(keys: readonly Uint8Array[]): Promise<(Uint8Array | undefined)[]> {
    return this.#writer.read(keys);
  }

  async finish({ point, dataSets }: State, ancestry: Ancestry): Promise<string> {
    const becoming = randomId();
    const state = { point: { ...point, stamp: becoming }, dataSets };
    this.#note = { state, ancestry, hold: { ...this.#opened.hold, becoming } };
    await this.write([], []);
    await this.become(becoming);
    return becoming;
  }

  /** Gives the copy an empty log and its new timeline. Every step can be repeated. */
  async become(timeline: string): Promise<void> {
    const { places, parts } = this.#opened;
    const { objects } = places.logs;
    if (!parts.coordinator.exclusiveTurns) {
      // Leases that are objects get copied too, and would pass for those of live handles.
      const names = await objects.ownNames(LEASE_FOLDER);
      await objects.delete(names.filter((name) => !name.startsWith(LEASE_FOLDER + RESTORE_LEASE)));
    }
    await startTimeline(places, parts, timeline);
    const { state, ancestry } = this.#note;
    await writeOrigin(places.logs, await this.#writer.harden(), { point: state.point, ancestry });
    this.#note = { ...this.#note, hold: undefined };
    await this.write([], []);
    await removeMarkers(places);
  }

  close(): Promise<void> {
    return this.#opened.storage.close().finally(this.#opened.parts.close);
  }
}
