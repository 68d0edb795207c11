import { randomBytes } from "node:crypto";
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  rmdirSync,
  symlinkSync,
  unlinkSync,
} from "node:fs";
import { join } from "node:path";
import {
  type Coordinator,
  type KeyRange,
  type Refresher,
  type RefresherContents,
  type RefresherOptions,
  type RefreshStep,
  rangeOfDataSet,
  StillOpenError,
  type StoredRecord,
  Tallies,
} from "@stillopen/core/internal";
import {
  clearBuilds,
  hasRole,
  type Identity,
  inTurn,
  type Place,
  takeCharge,
} from "@stillopen/source-kit";
import { createFolder, hasCode, removeTree, visible } from "@stillopen/source-kit/files";
import { FileSystemSync } from "../file-system.js";
import {
  foldersAbove,
  type Locate,
  locatorOf,
  type Path,
  parentOf,
  quoted,
  TOP,
} from "../paths.js";
import {
  CONTENTS,
  dataSetsOf,
  decodeEntry,
  ENTRIES,
  type Entry,
  type EntryValue,
  typeOf,
  unsound,
} from "../records.js";
import { Holdings } from "./holdings.js";
import { Receipt } from "./receipt.js";
import { Staging } from "./staging.js";
import { checkPlace, Finisher, sealOf, syncAll } from "./tree.js";

export async function openRefresher(
  place: Place,
  { signal }: RefresherOptions = {},
): Promise<Refresher> {
  const coordinator = await takeCharge(place, signal);
  let receipt: Receipt | undefined;
  try {
    if ((await coordinator.holders()).some(hasRole("follower"))) throw place.inUse();
    if (place.isFilled) clearBuilds(place.path);
    const identity = await place.identify(false);
    receipt = new Receipt(place.layout.timeline(identity.timeline));
    const holdings = new Holdings(locatorOf(place.path), receipt);
    const known = holdings.differs ? undefined : receipt.dataSets;
    const contents: RefresherContents = {
      ancestry: identity.ancestry,
      time: identity.time,
      hasOwnChanges: holdings.hasOwnChanges,
      dataSets: known ?? (await count(holdings)),
      differing: known ? undefined : "unknown",
    };
    return new FolderRefresher({ place, coordinator, identity, receipt, holdings, contents });
  } catch (error) {
    receipt?.close();
    await coordinator.close();
    throw error;
  }
}

async function count(holdings: Holdings): Promise<RefresherContents["dataSets"]> {
  const tallies = new Tallies();
  for (const { id } of [CONTENTS, ENTRIES])
    for await (const records of holdings.records(rangeOfDataSet(id))) tallies.count(records);
  return dataSetsOf(tallies.of(CONTENTS.id), tallies.of(ENTRIES.id));
}

interface Parts {
  readonly place: Place;
  readonly coordinator: Coordinator;
  identity: Identity;
  readonly receipt: Receipt;
  readonly holdings: Holdings;
  readonly contents: RefresherContents;
}

/** Changes a tree in place. Each file is built in the state folder and renamed, so readers see it old or new. */
class FolderRefresher implements Refresher {
  readonly contents: RefresherContents;
  readonly #parts: Parts;
  readonly #locate: Locate;
  readonly #finisher = new Finisher();
  #hasCommitted = false;

  constructor(parts: Parts) {
    this.contents = parts.contents;
    this.#parts = parts;
    this.#locate = locatorOf(parts.place.path);
  }

  read(keys: readonly Uint8Array[]): Promise<(Uint8Array | undefined)[]> {
    return this.#parts.place.guarded(() => keys.map((key) => this.#parts.holdings.read(key)));
  }

  async *records(range: KeyRange): AsyncGenerator<readonly StoredRecord[]> {
    try {
      yield* this.#parts.holdings.records(range);
    } catch (error) {
      throw this.#parts.place.explained(error);
    }
  }

  commit(step: RefreshStep): Promise<void> {
    const { place, holdings } = this.#parts;
    const { restoring } = place.layout;
    const current = (path: Path): Buffer | undefined =>
      typeOf(holdings.items.get(path)?.value) === "file" ? this.#untouched(path) : undefined;
    return place.guarded(async () => {
      if (place.isFilled) this.#untouched(TOP);
      createFolder(restoring);
      if (place.isFilled) this.#finishFolder(TOP);
      const staging = new Staging(join(restoring, "files"), { current });
      try {
        for await (const writes of step.changes()) await staging.write(writes);
        await this.#apply(staging, step);
      } finally {
        staging.close();
        removeTree(restoring);
        if (place.isFilled) {
          clearBuilds(place.path);
          this.#finishFolder(TOP);
        }
      }
      if (place.isFilled) this.#saveReceipt([TOP]);
    });
  }

  async close(): Promise<void> {
    this.#parts.receipt.close();
    await this.#parts.coordinator.close();
  }

  async #apply(staging: Staging, step: RefreshStep): Promise<void> {
    const { state, ancestry, beforeRemovals } = step;
    const { place, holdings, receipt } = this.#parts;
    const { items, specials } = holdings;
    const valueAt = (path: Path): EntryValue | undefined =>
      staging.entries.has(path) ? staging.entries.get(path) : items.get(path)?.value;
    const changed = [...new Set([...staging.entries.keys(), ...staging.files])].sort();
    const touched = [
      ...new Set([...changed, ...specials].flatMap((path) => [...foldersAbove(path), path])),
    ].sort();
    const endsFolder = (path: Path): boolean =>
      typeOf(items.get(path)?.value) === "folder" && typeOf(valueAt(path)) !== "folder";
    for (const path of [TOP, ...changed, ...(changed.some(endsFolder) ? items.keys() : [])])
      if (path === TOP || valueAt(path) !== undefined) checkPlace(path, valueAt);
    const stray = staging.files.find((path) => typeOf(valueAt(path)) !== "file");
    if (stray !== undefined) throw unsound(stray, "has contents, and is no file");
    for (const path of touched) if (!specials.includes(path)) this.#untouched(path);

    await this.#announce(touched);
    const folders = touched.filter((path) => typeOf(items.get(path)?.value) === "folder");
    for (const folder of folders.map(this.#locate)) {
      const { mode } = lstatSync(folder);
      if ((mode & 0o700) !== 0o700) chmodSync(folder, mode | 0o700);
    }
    for (const path of specials.splice(0)) unlinkSync(this.#locate(path));
    // New files come before old ones go, except where one is in another's way.
    const changesType = (path: Path): boolean =>
      items.has(path) &&
      valueAt(path) !== undefined &&
      typeOf(valueAt(path)) !== typeOf(items.get(path)?.value);
    const inTheWay = changed.filter((path) => [...foldersAbove(path), path].some(changesType));
    for (const path of inTheWay.reverse()) this.#remove(path);
    for (const path of changed)
      if (valueAt(path) !== undefined) this.#put(path, valueAt(path) as EntryValue, staging);
    using fileSystem = new FileSystemSync(place.path);
    const sync = (types: readonly unknown[]): Promise<void> =>
      syncAll(
        touched.filter((path) => types.includes(typeOf(items.get(path)?.value))),
        this.#locate,
        fileSystem,
      );
    if (beforeRemovals) {
      await sync(["file", "folder"]);
      await beforeRemovals();
    }
    for (const path of changed.toReversed()) if (valueAt(path) === undefined) this.#remove(path);
    for (const path of touched.toReversed()) this.#finishFolder(path);
    await sync(beforeRemovals ? ["folder"] : ["file", "folder"]);

    await this.#identify({
      ...this.#parts.identity,
      ancestry,
      position: state.point.position,
      time: state.point.time,
    });
    [receipt.dataSets, receipt.intended] = [state.dataSets, []];
    this.#saveReceipt(touched);
  }

  /** Gives a folder its attributes again, once we have changed what is in it. */
  #finishFolder(path: Path): void {
    const { items } = this.#parts.holdings;
    const value = items.get(path)?.value;
    if (value === undefined || typeOf(value) !== "folder") return;
    const finish = path === TOP ? "finishTop" : "finish";
    items.set(path, {
      value,
      seal: this.#finisher[finish](this.#locate(path), decodeEntry(path, value)),
    });
  }

  /** After a kill, the next refresh has to know which differences are ours. */
  async #announce(touched: readonly Path[]): Promise<void> {
    const { place, receipt, holdings, identity } = this.#parts;
    // A folder that has been backed up has a history of its own, which must not go on from other files.
    const timelineFolder = place.layout.timeline(identity.timeline);
    const isNewHistory =
      !existsSync(timelineFolder) || existsSync(join(timelineFolder, "inventory"));
    const timeline = isNewHistory ? randomBytes(8).toString("hex") : identity.timeline;
    if (isNewHistory) {
      createFolder(place.layout.timeline(timeline));
      receipt.moveTo(place.layout.timeline(timeline));
    }
    [receipt.dataSets, receipt.intended] = [undefined, touched];
    this.#saveReceipt(
      this.#hasCommitted ? [] : [...new Set([...receipt.items.keys(), ...holdings.items.keys()])],
    );
    this.#hasCommitted = true;
    if (isNewHistory) await this.#identify({ ...identity, timeline });
  }

  #saveReceipt(paths: readonly Path[]): void {
    const { receipt, holdings } = this.#parts;
    const changed = paths.filter((path) => {
      const [old, item] = [receipt.items.get(path), holdings.items.get(path)];
      if (item) receipt.items.set(path, item);
      else receipt.items.delete(path);
      return old?.seal !== item?.seal || old?.value !== item?.value;
    });
    receipt.save(changed);
  }

  async #identify(identity: Identity): Promise<void> {
    const { place, coordinator } = this.#parts;
    await inTurn(coordinator, () => place.identities.save(identity));
    this.#parts.identity = identity;
  }

  #put(path: Path, value: EntryValue, staging: Staging): void {
    const { items } = this.#parts.holdings;
    const [entry, file, old] = [decodeEntry(path, value), this.#locate(path), items.get(path)];
    let seal = "";
    if (entry.type === "folder") {
      if (!old) mkdirSync(file, 0o700);
    } else if (entry.type === "link") {
      const draft = Buffer.from(join(this.#parts.place.layout.restoring, "link"));
      symlinkSync(entry.target, draft);
      seal = this.#finisher.place(draft, file, entry);
    } else if (old && hasSameContents(decodeEntry(path, old.value), entry)) {
      seal = this.#finisher.finish(file, entry);
    } else {
      seal = this.#finisher.place(
        staging.take(path, entry.size, entry.digest) as Buffer,
        file,
        entry,
      );
    }
    items.set(path, { value, seal });
  }

  #remove(path: Path): void {
    const { items } = this.#parts.holdings;
    const type = typeOf(items.get(path)?.value);
    if (type === undefined) return;
    try {
      (type === "folder" ? rmdirSync : unlinkSync)(this.#locate(path));
    } catch (error) {
      throw hasCode(error, "ENOTEMPTY") ? touchedError(path) : error;
    }
    items.delete(path);
  }

  /** Throws unless the path is as it was last seen, so that nobody's work is lost and no new link is followed. */
  #untouched(path: Path): Buffer {
    const { items } = this.#parts.holdings;
    const [item, file] = [items.get(path), this.#locate(path)];
    // What lies below a file or a link is not in the tree.
    if (!item && typeOf(items.get(parentOf(path))?.value) !== "folder") return file;
    const stats = visible(() => lstatSync(file, { bigint: true }));
    if (item?.seal !== (stats && sealOf(stats))) throw touchedError(path);
    return file;
  }
}

function hasSameContents(one: Entry, other: Entry): boolean {
  return (
    one.type === "file" &&
    other.type === "file" &&
    one.digest === other.digest &&
    one.size === other.size
  );
}

function touchedError(path: Path): StillOpenError {
  return new StillOpenError(
    "CONFLICT",
    `${quoted(path)} was changed while its folder was being refreshed.`,
    {
      hint: "Stop whatever writes there, and try again.",
    },
  );
}
