import {
  type Batch,
  byteString,
  Catalog,
  changesIn,
  type DataSetState,
  ID_BYTES,
  type State,
  Tallies,
  talliedAs,
} from "@stillopen/core/internal";
import { countWhile } from "@stillopen/objects/internal";
import type { Read } from "../repository/manifest.js";

/**
 * Rolls a copy's counts and digests forward through the log, without touching a record again: each
 * read shows the changes up to its watermark, so only later ones move the tally. A data set with no
 * reads is exact at the Recovery Time.
 */
export class CopyCheck {
  #catalog: Catalog;
  readonly #names: readonly string[] | undefined;
  /** Of the records in the copy. Whoever reads or seals those adds them here. */
  readonly tallies: Tallies;
  /** By the prefix of their data set's addresses. */
  readonly #reads = new Map<string, Read[]>();

  /** `trusted` are data sets that the copy has only the changes of. */
  constructor(
    atRecoveryTime: State,
    names?: readonly string[],
    trusted: readonly DataSetState[] = [],
  ) {
    this.#catalog = new Catalog(atRecoveryTime.dataSets);
    this.#names = names;
    this.tallies = new Tallies(trusted);
  }

  get reads(): Read[] {
    return [...this.#reads.values()].flat();
  }

  /** The data sets that the copy is of, as the log so far leaves them. */
  get dataSets(): DataSetState[] {
    return this.#catalog.list().filter(({ name }) => this.#names?.includes(name) ?? true);
  }

  /** A data set's reads come in order of address. */
  noteRead(read: Read): void {
    const prefix = read.start.slice(0, ID_BYTES);
    const reads = this.#reads.get(prefix) ?? [];
    if (reads.at(-1)?.watermark !== read.watermark) reads.push(read);
    this.#reads.set(prefix, reads);
  }

  /** For a source that does not count its records: the copy's own tallies become the catalog's. */
  adoptTallies(): void {
    this.#catalog = new Catalog(
      this.#catalog.list().map((each) => ({ ...each, ...this.tallies.of(each.id) })),
    );
  }

  /** For a source that gives its tallies only after the copy. With `trusts`, the copy has only changes. */
  recount({ dataSets }: State, trusts: boolean): void {
    this.#catalog = new Catalog(dataSets);
    for (const dataSet of trusts ? dataSets : []) this.tallies.trust(dataSet);
  }

  /** Takes the log from the Recovery Time, in order, once every read is noted. */
  async roll({ commits }: Batch): Promise<void> {
    for (const commit of commits) this.#catalog.apply(commit);
    for await (const parts of changesIn(commits)) {
      for (const { position, changes } of parts) {
        for (const { key, before, after } of changes) {
          if (position > this.#watermarkAt(byteString(key)))
            this.tallies.change(key, before, talliedAs(after));
        }
      }
    }
  }

  finish(what: string, hint: string): void {
    this.tallies.check(this.dataSets, what, hint);
  }

  #watermarkAt(name: string): number {
    const reads = this.#reads.get(name.slice(0, ID_BYTES)) ?? [];
    return reads[countWhile(reads, ({ start }) => start <= name) - 1]?.watermark ?? 0;
  }
}
