import { join } from "node:path";
import { type ByteReader, ByteWriter, type DataSetState } from "@stillopen/core/internal";
import * as v from "valibot";
import { Journal, readJson } from "../journal.js";
import type { Path } from "../paths.js";
import { CONTENTS, ENTRIES, type EntryValue, tallySchema } from "../records.js";

const talliedAs = ({ id, name }: typeof CONTENTS) =>
  v.object({ id: v.literal(id), name: v.literal(name), ...tallySchema.entries });

const headingSchema = v.object({
  // A refresh would pass over the changes of a data set that was missing here.
  dataSets: v.optional(v.tuple([talliedAs(CONTENTS), talliedAs(ENTRIES)])),
  intended: v.array(v.string()),
});

export interface Delivered {
  /** As the backup has it, which the file may not show: not everyone may set owners. */
  readonly value: EntryValue;
  /** As `sealOf` gave it. */
  readonly seal: string;
}

/** What a restore and later refreshes have put in a folder, by which a refresh tells others' changes from its own. */
export class Receipt {
  readonly items: Map<Path, Delivered>;
  /** Undefined after a restore of some paths, and while a refresh is under way. */
  dataSets: readonly DataSetState[] | undefined;
  /** The paths that a refresh has set out to change. */
  intended: readonly Path[] = [];
  #journal: Journal;

  constructor(timelineFolder: string, items: Map<Path, Delivered> = new Map()) {
    this.items = items;
    this.#journal = journalIn(timelineFolder);
    for (const { dataSets, intended, items } of this.#journal.read(decodeUpdate).updates) {
      [this.dataSets, this.intended] = [dataSets, intended];
      for (const { path, ...item } of items)
        if (item.value) this.items.set(path, item);
        else this.items.delete(path);
    }
  }

  /** The next `save` writes all of it there. */
  moveTo(timelineFolder: string): void {
    this.#journal.close();
    this.#journal = journalIn(timelineFolder);
  }

  /** `changed` are the paths whose items differ from those that were saved. */
  save(changed: readonly Path[]): void {
    const isWhole = this.#journal.isDueForReplacement;
    const [update, paths] = [new ByteWriter(), isWhole ? [...this.items.keys()] : changed];
    update.text(JSON.stringify({ dataSets: this.dataSets, intended: this.intended }));
    update.varint(paths.length);
    for (const path of paths) {
      const { value = "", seal = "" } = this.items.get(path) ?? {};
      for (const text of [path, value, seal]) update.byteString(text);
    }
    if (isWhole) this.#journal.replace(update);
    else this.#journal.append(update);
  }

  close(): void {
    this.#journal.close();
  }
}

function decodeUpdate(update: ByteReader) {
  const heading = readJson(update, headingSchema);
  const items = update.list(() => ({
    path: update.byteString(),
    value: update.byteString(),
    seal: update.byteString(),
  }));
  return { ...heading, items };
}

function journalIn(timelineFolder: string): Journal {
  return new Journal(join(timelineFolder, "restored"));
}
