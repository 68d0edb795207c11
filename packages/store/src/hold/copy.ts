import {
  type Ancestry,
  type DataSetStorage,
  EVERY_ADDRESS,
  type ForwardRecovery,
  type HeldCopy,
  type KeyRange,
  type LoadEvent,
  type State,
  type StorageWrite,
  type SurvivingLogs,
  successorOf,
} from "@stillopen/core";
import { randomId } from "@stillopen/objects";
import { StorageWriter } from "../backup/storage-writer.js";
import { logsOf } from "../backup/surviving-logs.js";
import { readClaim } from "../location/identity.js";
import { readHalf, writeHalf, wrongPairing } from "../location/pairing.js";
import {
  type LogParts,
  openLogParts,
  openStorage,
  startLog,
  waitForLease,
} from "../location/parts.js";
import type { Places } from "../location/place.js";
import {
  encodeNote,
  type HoldNote,
  headOf,
  readNote,
  type StorageNote,
} from "../location/storage-note.js";
import { DURABLE } from "../log/commit-log.js";
import { mayBeCopy, removeMarkers, standingOf } from "./marker.js";

/** All that the original's log location passes on, and that a new timeline must start without. */
const INHERITED = ["log/batches/", "log/floor/", "log/notes/"];

/** The copy at these locations, or undefined if there is none. One process at a time gets it. */
export async function openHeldCopy(
  places: Places,
  signal?: AbortSignal,
): Promise<StoreCopy | undefined> {
  const { data, logs } = places;
  const claim = (await mayBeCopy(data)) ? await readClaim(data) : undefined;
  if (!claim) return undefined;
  const storage = await openStorage(data);
  let parts: LogParts | undefined;
  let copy: StoreCopy | undefined;
  try {
    const look = async () => {
      const head = await headOf(storage);
      const note = readNote(head, claim, data.location);
      const isCopy = note.hold && (await standingOf(places, "data", note.hold)) === "copy";
      return isCopy ? { revision: head.revision, note, hold: note.hold as HoldNote } : undefined;
    };
    const first = await look();
    if (!first) return undefined;
    const withLogs = await checkLogLocation(places, first.hold);
    parts = await openLogParts(logs);
    await waitForLease(parts.coordinator, "restore", signal);
    const found = await look();
    if (!found) return undefined;
    const timeline = (await readHalf(data, "data"))?.timeline ?? claim.timeline;
    const own = withLogs ? logsOf(parts, logs.location, timeline) : undefined;
    copy = new StoreCopy({ places, storage, parts, timeline, logs: own, ...found });
    return copy;
  } finally {
    if (!copy) await Promise.allSettled([storage.close(), parts?.close()]);
  }
}

/** The log location is about to be wiped, so it must be a copy too, or empty. True if it is a copy. */
async function checkLogLocation(places: Places, hold: HoldNote): Promise<boolean> {
  const standing = await standingOf(places, "logs", hold);
  const half = await readHalf(places.logs, "logs");
  if (standing === "copy" || !half || half.timeline === hold.becoming) return standing === "copy";
  throw wrongPairing(
    `${places.data.location} is a copy made under a hold, and ${places.logs.location} is not a copy of its logs.`,
    "Give it a copy of the logs, or recover it: with the live logs as surviving logs, and a new log location.",
  );
}

interface Opened {
  readonly places: Places;
  readonly storage: DataSetStorage;
  readonly parts: LogParts;
  readonly timeline: string;
  readonly logs: SurvivingLogs | undefined;
  readonly revision: number;
  readonly note: StorageNote;
  readonly hold: HoldNote;
}

export class StoreCopy implements HeldCopy {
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
    this.#writer = new StorageWriter(opened.storage, opened.revision);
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

  write(writes: readonly StorageWrite[], clear: readonly KeyRange[]): Promise<void> {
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
    for (const side of ["logs", "data"] as const) {
      const half = await readHalf(places[side], side);
      if (half?.timeline !== timeline)
        await writeHalf(places, side, timeline, (half?.number ?? 0) + 1);
    }
    const { objects } = places.logs;
    if (parts.sink.kind === "appending") await parts.sink.retire(Number.MAX_SAFE_INTEGER);
    for (const folder of INHERITED)
      await objects.delete((await objects.list(folder)).map(({ name }) => name));
    await parts.coordinator.post(DURABLE, "0", { durable: true });
    await startLog(places.logs);
    this.#note = { ...this.#note, hold: undefined };
    await this.write([], []);
    await removeMarkers(places);
  }

  close(): Promise<void> {
    return this.#opened.storage.close().finally(this.#opened.parts.close);
  }
}
