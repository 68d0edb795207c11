import { closeSync, existsSync, ftruncateSync, rmSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import {
  type Ancestry,
  blockOf,
  type DataSetState,
  damaged,
  entriesIn,
  NO_ANCESTRY,
  type RefreshStep,
} from "@stillopen/core/internal";
import { randomId } from "@stillopen/objects";
import { timelinesIn } from "@stillopen/source-kit";
import {
  createFile,
  fingerprintAt,
  isSameEntry,
  readAt,
  syncFolderSync,
  writeAt,
} from "@stillopen/source-kit/files";
import { COMPANIONS, Layout } from "../layout.js";
import { addressOfPage, lockPageOf, PAGES, type PageRange, pageAt, termOfPage } from "../pages.js";
import { Chronicle } from "../state/chronicle.js";
import { hasSameContent } from "../state/first-page.js";
import { type HashSeed, PageTerms, TERM_BYTES } from "../state/page-terms.js";
import { readStateUnlessDamaged, stateFrom, writeState } from "../state/state-file.js";
import { STRETCH_BYTES } from "../stretch.js";
import { LiveFile } from "./live-file.js";
import { positionOf, readRecord, signatureOf, type Version, writeRecord } from "./record.js";
import { NO_SHIFT, type Shift, shifted, shiftPast } from "./shift.js";
import type { Page } from "./wal-writer.js";

/** `RefresherContents`, in a form that can be sent. */
export interface Findings {
  readonly ancestry: Ancestry;
  readonly time: number;
  readonly hasOwnChanges: boolean;
  readonly dataSets: readonly DataSetState[];
  readonly differing?: readonly number[] | "unknown";
}

/** The pages of the next commit. All but the first wait in a file that has no name. */
interface Incoming {
  first: Buffer | undefined;
  pageSize: number | undefined;
  readonly numbers: number[];
}

/** One database that is being refreshed. Its methods are what the parent process calls, one at a time. */
export class Keeper {
  readonly #layout: Layout;
  readonly #file: LiveFile;
  readonly #follow: boolean;
  #seed = randomId();
  /** Of the pages as the file has them. */
  #terms = new PageTerms(4096, undefined);
  /** Undefined while the pages are not those of any point. */
  #version: Version | undefined;
  /** Whether a commit has removed the state file, and all has gone well since. */
  #owesState = false;
  #waitingFd: number | undefined;
  #incoming: Incoming = { first: undefined, pageSize: undefined, numbers: [] };

  constructor(path: string, follow: boolean) {
    this.#layout = new Layout(path);
    this.#file = new LiveFile(path);
    this.#follow = follow;
  }

  get #shift(): Shift {
    return this.#version?.shift ?? NO_SHIFT;
  }

  /** Reads every page, since only they tell for certain what has happened to the database. */
  async examine(): Promise<Findings> {
    const [layout, file] = [this.#layout, this.#file];
    await file.attach();
    const fingerprint = fingerprintAt(layout.database);
    Chronicle.adoptRestored(layout, fingerprint);
    const [record, saved] = [readRecord(layout), readStateUnlessDamaged(layout.state)];
    this.#seed = record?.seed ?? saved?.terms.seed ?? this.#seed;
    this.#terms = await this.#scan(this.#seed);
    const signature = signatureOf(this.#terms);
    this.#version = record?.versions.findLast((each) => each.signature === signature);
    const { ancestry = NO_ANCESTRY, timeline } = saved?.identity ?? {};
    const isOfRestore =
      saved &&
      saved.point.position === ancestry.ancestors[0]?.position &&
      saved.point.stamp === timeline;
    if (this.#version && !isOfRestore) return this.#findings(this.#version, false);
    if (!isOfRestore) {
      const isOfFile = record && isSameEntry(record.file, fingerprint) !== "no";
      const last = saved ? ancestry : (isOfFile && record.versions[0]?.ancestry) || NO_ANCESTRY;
      return { ...(await this.#findings({ ancestry: last, time: 0 }, true)), differing: "unknown" };
    }

    // The state file is as a restore or a refresh wrote it. A record may be older, or of a file that was replaced.
    const restored = { ancestry, time: saved.point.time };
    const terms =
      saved.terms.seed === this.#seed ? this.#terms : await this.#scan(saved.terms.seed);
    const differing = pagesThatDiffer(saved.terms, terms);
    if (differing.length === 0) {
      this.#version = this.#versionOf(restored, this.#shift);
      return this.#findings(restored, false);
    }
    if (this.#version) return this.#findings(this.#version, false);
    const [before, now] = [saved.terms.firstPage, terms.firstPage];
    // A reader's pragmas can change SQLite's own bookkeeping in the header.
    const isBookkeeping =
      differing.length === 1 && differing[0] === 1 && before && now && hasSameContent(before, now);
    return {
      ...(await this.#findings(restored, !isBookkeeping)),
      differing: saved.terms.pageSize === terms.pageSize ? [1, ...differing] : "unknown",
    };
  }

  /** These pages, as a block. Any that the database lacks are left out. */
  read(pages: readonly number[]): Promise<Uint8Array> {
    const present = pages.filter((page) => this.#terms.get(page) !== undefined);
    return this.#file.reading((read) =>
      blockOf(
        present.map((page) => ({
          key: addressOfPage(page),
          value: page === 1 ? shifted(read(1, 1), this.#shift, -1) : read(page, 1),
        })),
      ),
    );
  }

  /** The first pages of a range, as a block. It is empty only if the database has none there. */
  stretch({ first, last }: PageRange): Promise<Uint8Array> {
    const length = Math.min(last - first + 1, STRETCH_BYTES / this.#file.pageSize);
    return this.read(Array.from({ length: Math.max(length, 0) }, (_, index) => first + index));
  }

  /** Takes a block of the next commit's changes. Its size will tell which pages were deleted. */
  receive(block: Uint8Array): void {
    const incoming = this.#incoming;
    for (const { key, value } of entriesIn(block)) {
      if (!value) continue;
      incoming.pageSize = value.length;
      if (pageAt(key) === 1) incoming.first = Buffer.from(value);
      else {
        this.#waitingFd ??= this.#openNameless();
        writeAt(this.#waitingFd, incoming.numbers.length * value.length, value);
        incoming.numbers.push(pageAt(key));
      }
    }
  }

  async commit({ state, ancestry, rewinds }: Omit<RefreshStep, "changes">): Promise<void> {
    const [layout, file] = [this.#layout, this.#file];
    const { numbers, pageSize = file.pageSize, first: given } = this.#incoming;
    this.#incoming = { first: undefined, pageSize: undefined, numbers: [] };
    const wanted = state.dataSets.find(({ id }) => id === PAGES.id) ?? { count: 0, digest: 0 };
    const pageCount = wanted.count + Number(wanted.count >= lockPageOf(pageSize));
    const shown = await this.#shownFirstPage();
    const source =
      pageCount > 0 ? (given ?? (shown && shifted(shown, this.#shift, -1))) : undefined;
    const fd = this.#waitingFd as number;
    function* others(): Generator<Page> {
      for (const [index, number] of numbers.entries())
        yield [number, readAt(fd, index * pageSize, pageSize)];
    }

    this.#owesState = false;
    this.#moveTerms(pageSize, pageCount, source, others());
    if (this.#terms.tally.count !== wanted.count || this.#terms.tally.digest !== wanted.digest) {
      throw damaged(`The pages for ${layout.database} are not those that were committed.`, {
        hint: "Nothing was changed. Try again.",
      });
    }
    const shift = source && shown ? this.#shiftFor(shown, source, rewinds) : NO_SHIFT;
    const first = source && shifted(source, shift);
    if (first) this.#terms.apply([{ key: addressOfPage(1), before: undefined, after: first }]);
    const next = this.#versionOf({ ancestry, time: state.point.time }, shift);
    const record = { file: fingerprintAt(layout.database), seed: this.#seed };
    const prepare = (): void => {
      writeRecord(layout, { ...record, versions: this.#version ? [this.#version, next] : [next] });
      this.#removeState();
    };
    if (next.signature === this.#version?.signature) prepare();
    else await file.commit({ first, others: others(), numbers, pageCount }, prepare);
    writeRecord(layout, { ...record, versions: [next] });
    this.#version = next;
    this.#owesState = true;
    if (numbers.length > 0) ftruncateSync(fd, 0);
    file.checkpointIfDue();
  }

  /** The database goes first, since a file that has lost its WAL would pass for an older one. */
  async remove(): Promise<void> {
    const layout = this.#layout;
    // It throws if someone has written meanwhile.
    await this.#shownFirstPage();
    for (const ending of ["", ...COMPANIONS]) rmSync(layout.database + ending, { force: true });
  }

  /** Leaves the state that a restore to this point would have. */
  close(): void {
    const [layout, version] = [this.#layout, this.#version];
    if (this.#waitingFd !== undefined) closeSync(this.#waitingFd);
    this.#file.close();
    if (!this.#owesState || !version || existsSync(layout.state) || !existsSync(layout.database))
      return;
    const { ancestry, time } = version;
    const record = readRecord(layout);
    if (record?.file !== fingerprintAt(layout.database)) return;
    const timeline = randomId();
    const identity = {
      timeline,
      ancestry,
      file: record.file,
      folder: fingerprintAt(layout.folder),
    };
    const point = { position: positionOf(ancestry), time, stamp: timeline };
    writeState(layout.state, stateFrom({ identity, point, cursor: "", terms: this.#terms }));
  }

  async #scan(seed: HashSeed): Promise<PageTerms> {
    const file = this.#file;
    const terms = new PageTerms(file.pageSize, seed);
    const [lastPage, step] = [await file.pageCount(), STRETCH_BYTES / file.pageSize];
    for (let first = 1; first <= lastPage; first += step) {
      terms.add(
        first,
        await file.reading((read) => read(first, Math.min(step, lastPage - first + 1))),
      );
      await setImmediate();
    }
    return terms;
  }

  async #findings(
    { ancestry, time }: Pick<Version, "ancestry" | "time">,
    hasOwnChanges: boolean,
  ): Promise<Findings> {
    let { count, digest } = this.#terms.tally;
    const shown = await this.#shownFirstPage();
    if (shown) digest += termOfPage(1, shifted(shown, this.#shift, -1)) - termOfPage(1, shown);
    return { ancestry, time, hasOwnChanges, dataSets: [{ ...PAGES, count, digest: digest >>> 0 }] };
  }

  #shownFirstPage(): Promise<Buffer | undefined> {
    return this.#file.reading((read) => (this.#terms.lastPage > 0 ? read(1, 1) : undefined));
  }

  #versionOf(point: Pick<Version, "ancestry" | "time">, shift: Shift): Version {
    const terms = this.#terms;
    return { ...point, signature: signatureOf(terms), digest: terms.tally.digest, shift };
  }

  #moveTerms(
    pageSize: number,
    pageCount: number,
    first: Buffer | undefined,
    others: Iterable<Page>,
  ): void {
    const old = this.#terms;
    const kept = old.pageSize === pageSize ? Math.min(old.lastPage, pageCount) : 0;
    if (kept < old.lastPage || kept === 0)
      this.#terms = new PageTerms(pageSize, this.#seed, old.bytes.subarray(0, kept * TERM_BYTES));
    const put = ([page, after]: Page): void =>
      this.#terms.apply([{ key: addressOfPage(page), before: undefined, after }]);
    if (first) put([1, first]);
    for (const page of others) put(page);
  }

  #shiftFor(shown: Buffer, source: Buffer, rewinds: boolean): Shift {
    const shift = this.#shift;
    if (!rewinds && shift.changes + shift.schema === 0) return NO_SHIFT;
    const mayBeRead = this.#file.hasOtherConnections() || (this.#follow && !this.#file.isWal);
    if (!mayBeRead) return NO_SHIFT;
    return rewinds ? shiftPast(shown, source) : shift;
  }

  /** The timeline that a restore began, or that `status` did, ends where the pages move on without it. */
  #removeState(): void {
    const layout = this.#layout;
    const paths = [
      layout.identity,
      layout.state,
      ...timelinesIn(layout).map((id) => layout.timeline(id)),
    ];
    const present = paths.filter((path) => existsSync(path));
    for (const path of present) rmSync(path, { recursive: true });
    if (present.length > 0) syncFolderSync(layout.folder);
  }

  #openNameless(): number {
    const path = `${this.#layout.standby}-pages`;
    rmSync(path, { force: true });
    const fd = createFile(path);
    rmSync(path);
    return fd;
  }
}

function pagesThatDiffer(one: PageTerms, other: PageTerms): number[] {
  const pages: number[] = [];
  for (let page = 1; page <= Math.max(one.lastPage, other.lastPage); page++)
    if (!one.agreesWith(other, page)) pages.push(page);
  return pages;
}
