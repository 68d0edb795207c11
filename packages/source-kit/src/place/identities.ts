import { existsSync } from "node:fs";
import { join } from "node:path";
import {
  ancestrySchema,
  NO_ANCESTRY,
  naturalSchema,
  padded,
  pointSchema,
  positionSchema,
  readUnlessDamaged,
} from "@stillopen/core/internal";
import { randomId } from "@stillopen/objects";
import * as v from "valibot";
import { fingerprintAt, isSameEntry } from "../files/fingerprint.js";
import type { StateLayout } from "../state/layout.js";
import { notesOf, timelinesIn } from "../state/sharing.js";

const NOTE = "identity/";
/** The rank of a restore that has not been installed. */
const STAGED = 0;

const noteSchema = v.object({
  ancestry: ancestrySchema,
  /** Of its last snapshot, or of the point that it was restored to. */
  position: positionSchema,
  time: pointSchema.entries.time,
  /** The highest is the database that was here last. */
  rank: naturalSchema,
  /** The fingerprints of the data and of the state folder. */
  data: v.string(),
  folder: v.string(),
});
type Note = v.InferOutput<typeof noteSchema>;

export interface Identity extends Pick<Note, "ancestry" | "position" | "time"> {
  readonly timeline: string;
}

export function newIdentity(): Identity {
  return { timeline: randomId(), ancestry: NO_ANCESTRY, position: 0, time: 0 };
}

/**
 * Which history the files at a path have. Each timeline in the state folder notes the fingerprint of its
 * data, so moving data into place changes the answer in the same step. Write only within a turn.
 */
export class Identities {
  readonly #layout: StateLayout;
  readonly #lockFile: string | undefined;

  constructor(layout: StateLayout, lockFile: string | undefined) {
    this.#layout = layout;
    this.#lockFile = lockFile;
  }

  /** Undefined for a database that is new here. */
  async current(): Promise<Identity | undefined> {
    const own = await this.of(this.#layout.database);
    if (own) return own;
    // Files that were copied together with their state are all new. The repository tells a move from a fork.
    const [last] = await this.#all();
    if (!last || last.rank === STAGED) return undefined;
    return isSameEntry(last.folder, fingerprintAt(this.#layout.folder)) === "no" ? last : undefined;
  }

  /** The one that was noted for these very files. */
  async of(path: string): Promise<(Identity & { readonly isStaged: boolean }) | undefined> {
    if (!existsSync(path)) return undefined;
    const data = this.#fingerprintOf(path);
    const found = (await this.#all()).find((each) => isSameEntry(each.data, data) !== "no");
    return found && { ...found, isStaged: found.rank === STAGED };
  }

  /** The timelines of restores that were never installed. */
  async staged(): Promise<string[]> {
    return (await this.#all()).flatMap(({ rank, timeline }) => (rank === STAGED ? [timeline] : []));
  }

  /** For the database that is in place. */
  async save(identity: Identity): Promise<void> {
    const [last] = await this.#all();
    await this.#write(identity, this.#layout.database, (last?.rank ?? STAGED) + 1);
  }

  /** For the one that a restore has built. */
  stage(identity: Identity): Promise<void> {
    return this.#write(identity, this.#layout.restoredFile, STAGED);
  }

  async #write(
    { timeline, ancestry, position, time }: Identity,
    path: string,
    rank: number,
  ): Promise<void> {
    const notes = notesOf(this.#layout, timeline);
    const [data, folder] = [this.#fingerprintOf(path), fingerprintAt(this.#layout.folder)];
    const name = NOTE + padded(rank);
    await notes.create(name, { ancestry, position, time, rank, data, folder } satisfies Note);
    await notes.delete((await notes.list(NOTE)).filter((each) => each !== name));
  }

  /** The highest rank first. */
  async #all(): Promise<(Identity & Note)[]> {
    const all = await Promise.all(timelinesIn(this.#layout).map((id) => this.#read(id)));
    return all.flatMap((each) => each ?? []).sort((a, b) => b.rank - a.rank);
  }

  /** A timeline whose note is damaged counts as lost, so a repository asks before it takes the database again. */
  async #read(timeline: string): Promise<(Identity & Note) | undefined> {
    const notes = notesOf(this.#layout, timeline);
    const name = (await notes.list(NOTE)).at(-1);
    if (name === undefined) return undefined;
    const note = await readUnlessDamaged(notes, name);
    // A backup has just written the next.
    if (note === undefined) return this.#read(timeline);
    return v.is(noteSchema, note) ? { ...note, timeline } : undefined;
  }

  /** A folder can be emptied and used again, but a lock file lives as long as its database. */
  #fingerprintOf(path: string): string {
    const lasting = join(path, this.#lockFile ?? "");
    return fingerprintAt(existsSync(lasting) ? lasting : path);
  }
}
