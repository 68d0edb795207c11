import { setImmediate, setTimeout } from "node:timers/promises";
import type { Change } from "@stillopen/core";
import { addressOfPage, lastPageOf } from "../pages.js";
import type { Chronicle } from "../state/chronicle.js";
import { PageTerms } from "../state/page-terms.js";
import { GAP } from "../state/segments.js";
import { STRETCH_BYTES } from "../stretch.js";
import type { Sighting } from "./copy-commits.js";
import type { DatabaseFile } from "./database-file.js";
import { type Cursor, textOf } from "./wal.js";

const STILL_MS = 200;
/** A bridge past this size, and past half the database, saves too little over a full backup. */
const SMALL_BRIDGE_BYTES = 64 * 2 ** 20;

/** Reads the whole database, to find out how it stands to what was last known of it. */
export class Survey {
  readonly terms: PageTerms;
  /** Where in the WAL these terms are. Empty if it has no frames. */
  readonly cursor: string;
  readonly #sighting: Sighting;

  private constructor(sighting: Sighting) {
    const { file, index } = sighting;
    this.#sighting = sighting;
    this.terms = new PageTerms(file.pageSize);
    const end = index?.frames ? file.wal?.cursorAt(index.frames) : undefined;
    this.cursor = end && end.salt === index?.salt ? textOf(end) : "";
  }

  static async of(sighting: Sighting): Promise<Survey> {
    const { file, index } = sighting;
    const { pageSize } = file;
    const survey = new Survey(sighting);
    const lastPage = index?.frames ? lastPageOf(index.pageCount, pageSize) : file.lastPage;
    const buffer = Buffer.allocUnsafe(STRETCH_BYTES);
    for (let first = 1; first <= lastPage; first += STRETCH_BYTES / pageSize) {
      const images = buffer.subarray(0, (lastPage - first + 1) * pageSize);
      file.readPages(first, images, index);
      survey.terms.add(first, images);
      await setImmediate();
    }
    return survey;
  }

  /** A file's time moves when a write begins, so only its bytes tell that the write has ended. */
  static async untilStill(file: DatabaseFile): Promise<void> {
    const bare = { file, connections: undefined, index: undefined, beforeImages: false };
    for (let earlier = await Survey.of(bare); ; ) {
      await setTimeout(STILL_MS);
      const later = await Survey.of(bare);
      if (later.isUnchangedFrom(earlier.terms)) return;
      earlier = later;
    }
  }

  isUnchangedFrom(known: PageTerms): boolean {
    if (known.pageSize !== this.terms.pageSize) return false;
    return known.lastPage === this.terms.lastPage && this.#differing(known).next().done === true;
  }

  /** Where the WAL goes on from what is known, if its frames account for every difference. */
  continuationOf({ terms: known, cursor }: Chronicle): Cursor | undefined {
    const { file, index } = this.#sighting;
    const { wal } = file;
    if (!wal || !index?.frames || known.pageSize !== file.pageSize) return undefined;
    const found = wal.find(cursor, index);
    // Another WAL must have begun on the very file that is known, which a checkpoint would hide.
    if (!found && (index.backfilled > 0 || file.lastPage !== known.lastPage)) return undefined;
    const from = found ?? wal.cursorAt(0);
    const written = new Set<number>();
    for (let frame = from.frame + 1; frame <= index.frames; frame++) written.add(wal.pageOf(frame));
    for (const page of this.#differing(known)) {
      if (known.get(page) === undefined) continue;
      if (!written.has(page) && page <= this.terms.lastPage) return undefined;
      written.add(page);
    }
    const wasKnown = (page: number): boolean =>
      known.get(page) === undefined || known.matches(page, file.pageInFile(page));
    return found || (!written.has(0) && [...written].every(wasKnown)) ? from : undefined;
  }

  /** Brings the chronicle here across a gap. With `bridged`, the spool gets the net change. */
  crossGap(chronicle: Chronicle, bridged: boolean): void {
    if (bridged && this.#isWorthBridging(chronicle.terms)) this.#bridge(chronicle);
    else chronicle.skip();
    chronicle.terms = this.terms;
  }

  #isWorthBridging(known: PageTerms): boolean {
    const { pageSize, lastPage } = this.terms;
    let count = 0;
    for (const _ of this.#differing(known)) count++;
    const most = Math.max(SMALL_BRIDGE_BYTES / pageSize, lastPage / 2);
    return known.pageSize === pageSize && count > 0 && count <= most;
  }

  #bridge(chronicle: Chronicle): void {
    const { file, index } = this.#sighting;
    const changes: Change[] = [];
    const flush = (): void => chronicle.append([chronicle.entryOf(changes.splice(0))], GAP);
    for (const page of this.#differing(chronicle.terms)) {
      const after = page > this.terms.lastPage ? undefined : file.page(page, index);
      changes.push({ key: addressOfPage(page), before: chronicle.terms.get(page), after });
      if (changes.length * file.pageSize >= STRETCH_BYTES) flush();
    }
    // The last part may be empty. A gap always takes two positions or more.
    flush();
    flush();
  }

  /** In an order that never leaves a hole: removed pages go from the end. */
  *#differing(known: PageTerms): Generator<number> {
    const { terms } = this;
    for (let page = known.lastPage; page > terms.lastPage; page--)
      if (known.get(page) !== undefined) yield page;
    for (let page = 1; page <= terms.lastPage; page++)
      if (!known.agreesWith(terms, page)) yield page;
  }
}
