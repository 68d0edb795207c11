import { setTimeout } from "node:timers/promises";
import type { Change } from "@stillopen/core";
import { randomId } from "@stillopen/objects";
import { addressOfPage, lastPageOf } from "../pages.js";
import type { Chronicle } from "../state/chronicle.js";
import { hasSameContent, stepBetween, withHeaderOf } from "../state/first-page.js";
import { PageTerms } from "../state/page-terms.js";
import { STRETCH_BYTES } from "../stretch.js";
import type { Sighting } from "./copy-commits.js";
import type { DatabaseFile } from "./database-file.js";
import { type Cursor, textOf } from "./wal.js";

const STILL_MS = 200;

/** Reads the whole database, to find out how it stands to what was last known of it. */
export class Survey {
  readonly terms: PageTerms;
  /** Where in the WAL these terms are. Empty if it has no frames. */
  readonly cursor: string;
  readonly #sighting: Sighting;

  private constructor(sighting: Sighting, known: PageTerms | undefined) {
    const { file, index } = sighting;
    this.#sighting = sighting;
    this.terms = new PageTerms(file.pageSize, known ? known.seed : randomId());
    const end = index?.frames ? file.wal?.cursorAt(index.frames) : undefined;
    this.cursor = end && end.salt === index?.salt ? textOf(end) : "";
  }

  static async of(sighting: Sighting, known?: PageTerms): Promise<Survey> {
    const { file, index } = sighting;
    const { pageSize } = file;
    const survey = new Survey(sighting, known);
    const lastPage = index?.frames
      ? lastPageOf(index.pageCount, pageSize)
      : file.lastPageGiven(known?.lastPage);
    const stretchPages = Math.min(STRETCH_BYTES / pageSize, lastPage);
    const buffers = [0, 1].map(() => Buffer.allocUnsafe(stretchPages * pageSize));
    const read = async (first: number): Promise<Buffer> => {
      const images = (buffers.reverse()[0] as Buffer).subarray(
        0,
        (lastPage - first + 1) * pageSize,
      );
      await file.readPagesAside(first, images, index);
      return images;
    };
    // One buffer is filled while the other is hashed.
    for (let first = 1, reading = lastPage > 0 && read(1); reading; first += stretchPages) {
      const images: Buffer = await reading;
      reading = first + stretchPages <= lastPage && read(first + stretchPages);
      survey.terms.add(first, images);
    }
    return survey;
  }

  /** A file's time moves when a write begins, so only its bytes tell that the write has ended. */
  static async untilStill(file: DatabaseFile): Promise<void> {
    const bare = { file, connections: undefined, index: undefined, beforeImages: false };
    for (let earlier = await Survey.of(bare); ; ) {
      await setTimeout(STILL_MS);
      const later = await Survey.of(bare, earlier.terms);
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
    const isSameSize = file.lastPageGiven(known.lastPage) === known.lastPage;
    if (!found && (index.backfilled > 0 || !isSameSize)) return undefined;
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

  /** The one change since what is known, if only SQLite's bookkeeping in the header has changed. */
  bookkeepingSince(known: PageTerms): Change | undefined {
    const [before, after] = [known.firstPage, this.terms.firstPage];
    if (!before || !after || !hasSameContent(before, after)) return undefined;
    const [first, second] = this.#differing(known);
    if (first !== 1 || second !== undefined) return undefined;
    const image = this.#sighting.file.page(1, this.#sighting.index);
    return { key: addressOfPage(1), before: withHeaderOf(before, image), after: image };
  }

  /**
   * Whether commits that nobody saw can have led here, for a file that its inode and birth time do
   * not vouch for. With `needsEvidence`, it must also have its schema or some page in common.
   */
  mayComeFrom(known: PageTerms, needsEvidence: boolean): boolean {
    if (known.lastPage === 0) return true;
    const [before, after] = [known.firstPage, this.terms.firstPage];
    if (!after) return false;
    const step = before && stepBetween(before, after);
    if (step === "impossible") return false;
    if (step === "same-schema" || !needsEvidence) return true;
    for (let page = 1; page <= known.lastPage; page++)
      if (known.get(page) !== undefined && known.agreesWith(this.terms, page)) return true;
    return false;
  }

  /** Brings the chronicle here across a gap. */
  crossGap(chronicle: Chronicle): void {
    const known = chronicle.terms;
    chronicle.skip();
    if (known.pageSize === this.terms.pageSize)
      for (const page of this.#differing(known))
        chronicle.changes.note(page, chronicle.point.position);
    else chronicle.forgetChanges();
    chronicle.terms = this.terms;
  }

  /** The pages that were changed, added or removed. */
  *#differing(known: PageTerms): Generator<number> {
    const lastPage = Math.max(known.lastPage, this.terms.lastPage);
    for (let page = 1; page <= lastPage; page++)
      if (!known.agreesWith(this.terms, page)) yield page;
  }
}
