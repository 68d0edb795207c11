import * as v from "valibot";
import { type Point, pointSchema } from "./commit.js";
import type { Notes } from "./contracts/notes.js";
import { checkStored, idSchema, naturalSchema, padded } from "./schema.js";

/** A repository, or a copy made under a hold, for which a source keeps its log after this point. */
export interface Attachment extends Point {
  /** Its id. */
  readonly repository: string;
  readonly location: string;
}

const pinSchema = v.object({ ...pointSchema.entries, location: v.string() });
/** A listing is no snapshot: if a pin that moves left nothing behind, one could miss both. */
const PINS_KEPT = 4;

const copySchema = v.object({
  id: idSchema,
  kind: v.picklist(["backup", "hold"]),
  /** Where the copy went: a repository, or a hold's label. */
  location: v.nullable(v.string()),
  /** The copy needs the log after this position. */
  logAfter: naturalSchema,
  time: naturalSchema,
});
/** One entry in a source's history of backups and holds. */
export type CopyNote = v.InferOutput<typeof copySchema>;

const PINS = "pins/";
const HISTORY = "history/";
const DONE = "-done";

const pinName = (repository: string, position: number): string =>
  `${PINS}${repository}-${padded(position)}`;

/** What a source remembers between backups. */
export class Ledger {
  readonly notes: Notes;

  constructor(notes: Notes) {
    this.notes = notes;
  }

  /** How far each attached repository has the log, by its id. */
  async pins(): Promise<Map<string, number>> {
    // They come sorted, so the last one of each repository wins.
    return new Map((await this.#pins()).map(({ repository, position }) => [repository, position]));
  }

  async attachments(): Promise<Attachment[]> {
    const attachments: Attachment[] = [];
    for (const [repository, position] of await this.pins()) {
      const pin = await this.notes.read(pinName(repository, position));
      // It has just been moved on.
      if (pin === undefined) return this.attachments();
      attachments.push({ repository, ...checkStored(pinSchema, pin, "An attachment") });
    }
    return attachments;
  }

  /** Keeps the log after this position. An attachment never moves back. */
  async attach({ repository, ...pin }: Attachment): Promise<void> {
    await this.notes.create(pinName(repository, pin.position), pin);
    await this.notes.delete((await this.notes.list(`${PINS}${repository}-`)).slice(0, -PINS_KEPT));
  }

  /** Whether a pin is still there, by one read and no listing. */
  async hasPin(repository: string, position: number): Promise<boolean> {
    return (await this.notes.read(pinName(repository, position))) !== undefined;
  }

  async detach(repository: string): Promise<void> {
    await this.notes.delete(await this.notes.list(`${PINS}${repository}-`));
  }

  /** Comes before a backup is published. A forked copy of the source will lack the note. */
  remember(copy: CopyNote): Promise<void> {
    return this.notes.create(HISTORY + copy.id, copy);
  }

  async remembers(id: string): Promise<boolean> {
    return (await this.notes.read(HISTORY + id)) !== undefined;
  }

  finish(id: string): Promise<void> {
    return this.notes.create(HISTORY + id + DONE, {});
  }

  /** Drops the notes of backups that a repository no longer has. */
  forget(ids: readonly string[]): Promise<void> {
    return this.notes.delete(ids.flatMap((id) => [HISTORY + id, HISTORY + id + DONE]));
  }

  /** The backups and holds that finished, oldest first. */
  async copies(): Promise<CopyNote[]> {
    const copies: CopyNote[] = [];
    for (const name of await this.notes.list(HISTORY)) {
      const note = name.endsWith(DONE)
        ? await this.notes.read(name.slice(0, -DONE.length))
        : undefined;
      if (note !== undefined) copies.push(checkStored(copySchema, note, "A note of a backup"));
    }
    return copies.sort((a, b) => a.time - b.time);
  }

  async #pins(): Promise<{ repository: string; position: number }[]> {
    return (await this.notes.list(PINS)).flatMap((name) => {
      const [, repository, position] = /^pins\/([0-9a-f]{16})-(\d{15})$/.exec(name) ?? [];
      return repository ? [{ repository, position: Number(position) }] : [];
    });
  }
}
