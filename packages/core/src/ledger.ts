import * as v from "valibot";
import { type Point, pointSchema } from "./commit.js";
import type { Notes } from "./contracts/notes.js";
import { isStillOpenError } from "./errors.js";
import { idSchema, naturalSchema } from "./schema.js";
import { padded } from "./stored.js";

/** A repository, or a copy made under a hold, for which a source keeps its log after this point. */
export interface Attachment extends Omit<Point, "stamp"> {
  /** Undefined if its note is damaged. */
  readonly stamp: string | undefined;
  /** Its id. */
  readonly repository: string;
  readonly location: string;
}

const pinSchema = v.object({ ...pointSchema.entries, location: v.string() });
/** `bytes` is null for no limit. */
const limitSchema = v.object({ location: v.string(), bytes: v.nullable(naturalSchema) });

/** A listing is no snapshot, and can miss a pin that is moving. Its anchor stays, and shows that. */
const ANCHOR = "anchor";
const LISTINGS = 8;
const UNKNOWN_LOCATION = "(unknown)";
/** Of each repository's backups. */
const NOTES_KEPT = 32;

const copySchema = v.object({
  id: idSchema,
  kind: v.picklist(["backup", "hold"]),
  /** Where the copy went: a repository, or a hold's label. */
  location: v.nullable(v.string()),
  /** The copy needs the log after this position. */
  logAfter: naturalSchema,
  time: naturalSchema,
  /** For a backup that ended a gap which nobody chose: the last position that restores before it. */
  gapAfter: v.optional(naturalSchema),
  /** For a backup of the whole source: where it ends, and the ids of the unlogged loads that it has. */
  whole: v.optional(v.object({ end: naturalSchema, loads: v.array(naturalSchema) })),
});
/** One entry in a source's history of backups and holds. */
export type CopyNote = v.InferOutput<typeof copySchema>;

const PINS = "pins/";
const PIN = /^pins\/([0-9a-f]{16})-(\d{15})$/;
const LIMITS = "limits/";
const HISTORY = "history/";
const DONE = "-done";
const BACKED_UP = "backed-up";

const pinName = (repository: string, position: number): string =>
  `${PINS}${repository}-${padded(position)}`;

/** For a note that can be done without. Null if it is damaged, and undefined if there is none. */
export function readUnlessDamaged(notes: Notes, name: string): Promise<unknown> {
  return notes.read(name).catch((error) => {
    if (isStillOpenError(error, "DAMAGED")) return null;
    throw error;
  });
}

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
      const pin = await readUnlessDamaged(this.notes, pinName(repository, position));
      // It has just been moved on.
      if (pin === undefined) return this.attachments();
      // The name alone says what log to keep, and the next shipment or backup writes the rest anew.
      const known = v.is(pinSchema, pin)
        ? pin
        : { position, time: 0, stamp: undefined, location: UNKNOWN_LOCATION };
      attachments.push({ repository, ...known });
    }
    return attachments;
  }

  /** Keeps the log after this position. An attachment never moves back. */
  async attach({ repository, ...pin }: Attachment): Promise<void> {
    await this.notes.create(pinName(repository, pin.position), pin);
    const anchor = `${PINS}${repository}-${ANCHOR}`;
    const names = await this.notes.list(`${PINS}${repository}-`);
    const older = names.filter((name) => PIN.test(name)).slice(0, -1);
    if (older.length === 0) return;
    if (!names.includes(anchor)) await this.notes.create(anchor, {});
    await this.notes.delete(older);
  }

  /** Whether a pin has not moved on, by one read and no listing. */
  async hasPin(repository: string, position: number): Promise<boolean> {
    return (await this.notes.read(pinName(repository, position))) !== undefined;
  }

  async detach(repository: string): Promise<void> {
    const names = await this.notes.list(`${PINS}${repository}-`);
    if (names.length > 0) await this.notes.delete(names.toReversed());
  }

  /** The limits that users have given to backlogs, by the repository's location. */
  async backlogLimits(): Promise<Map<string, number>> {
    const limits = new Map<string, number>();
    for (const name of await this.notes.list(LIMITS)) {
      // A limit that cannot be read gives way to the default, so that log is still retired.
      const note = await readUnlessDamaged(this.notes, name);
      if (v.is(limitSchema, note))
        limits.set(note.location, note.bytes ?? Number.POSITIVE_INFINITY);
    }
    return limits;
  }

  /** `key` stands for the location in a name. Undefined brings the default back. */
  async limitBacklog(key: string, location: string, bytes: number | undefined): Promise<void> {
    const unlimited = bytes === Number.POSITIVE_INFINITY;
    const name = `${LIMITS}${key}-${unlimited ? "never" : bytes}`;
    const names = await this.notes.list(`${LIMITS}${key}-`);
    if (bytes !== undefined && !names.includes(name))
      await this.notes.create(name, { location, bytes: unlimited ? null : bytes });
    await this.notes.delete(names.filter((each) => each !== name));
  }

  /** Comes before a backup is published. A forked copy of the source will lack the note. */
  remember(copy: CopyNote): Promise<void> {
    return this.notes.create(HISTORY + copy.id, copy);
  }

  async remembers(id: string): Promise<boolean> {
    return (await readUnlessDamaged(this.notes, HISTORY + id)) !== undefined;
  }

  async finish(id: string): Promise<void> {
    await this.notes.create(HISTORY + id + DONE, {});
    // It only saves space, and the next one tries again.
    await this.#forgetOldBackups().catch(() => {});
  }

  /** Comes after a backup of the whole source is published. */
  async noteBackedUp(): Promise<void> {
    if (!(await this.isBackedUp())) await this.notes.create(BACKED_UP, {});
  }

  /** Neither a pin nor the history shows this: holds and backups of chosen data sets have those too. */
  async isBackedUp(): Promise<boolean> {
    return (await readUnlessDamaged(this.notes, BACKED_UP)) !== undefined;
  }

  /** The backups and holds that finished, oldest first. */
  async copies(): Promise<CopyNote[]> {
    const copies: CopyNote[] = [];
    for (const name of await this.notes.list(HISTORY)) {
      const note = name.endsWith(DONE)
        ? await readUnlessDamaged(this.notes, name.slice(0, -DONE.length))
        : undefined;
      if (v.is(copySchema, note)) copies.push(note);
    }
    // By position first, since a clock may have been wrong.
    return copies.sort((a, b) => a.logAfter - b.logAfter || a.time - b.time);
  }

  async #forgetOldBackups(): Promise<void> {
    const names = (await this.notes.list(HISTORY)).filter((name) => !name.endsWith(DONE));
    if (names.length <= NOTES_KEPT) return;
    const notes = await Promise.all(names.map((name) => readUnlessDamaged(this.notes, name)));
    const backups = notes
      .flatMap((note) => (v.is(copySchema, note) && note.kind === "backup" ? [note] : []))
      .sort((a, b) => b.logAfter - a.logAfter || b.time - a.time);
    const at = (place: string | null): CopyNote[] =>
      backups.filter(({ location }) => location === place);
    // Disks that take turns at one location each know the source by their own last backup.
    const lastOnes = (await this.attachments()).map(({ location, position }) =>
      at(location).find(({ logAfter }) => logAfter <= position),
    );
    const old = backups.filter(
      (note) => at(note.location).indexOf(note) >= NOTES_KEPT && !lastOnes.includes(note),
    );
    await this.notes.delete(old.flatMap(({ id }) => [HISTORY + id + DONE, HISTORY + id]));
  }

  async #pins(listings = LISTINGS): Promise<{ repository: string; position: number }[]> {
    const names = await this.notes.list(PINS);
    const pins = names.flatMap((name) => {
      const [, repository, position] = PIN.exec(name) ?? [];
      return repository ? [{ repository, position: Number(position) }] : [];
    });
    const missed = names.some(
      (name) => name.endsWith(ANCHOR) && !pins.some(({ repository }) => name.includes(repository)),
    );
    return missed && listings > 1 ? this.#pins(listings - 1) : pins;
  }
}
