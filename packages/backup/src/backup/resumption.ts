import { isDeepStrictEqual } from "node:util";
import {
  fromByteString,
  idSchema,
  isStillOpenError,
  type Notes,
  naturalSchema,
  padded,
  readUnlessDamaged,
  type State,
  stateSchema,
} from "@stillopen/core/internal";
import {
  type Run,
  type RunPart,
  readBlocks,
  runSchema,
  type Vault,
} from "@stillopen/objects/internal";
import * as v from "valibot";
import { controlSchema, nameOf, type Read, readSchema } from "../repository/manifest.js";
import type { CopyCheck } from "./copy-check.js";

// A fuzzy copy's parts stay good for as long as the log from its Recovery Time can be had. The source
// notes which have arrived, so that the next backup can go on from there.

const MAX_AGE_MS = 24 * 60 * 60_000;

const startSchema = v.object({
  id: idSchema,
  timeline: idSchema,
  startedAt: naturalSchema,
  state: stateSchema,
});
const stepSchema = v.object({ parts: runSchema, reads: v.array(readSchema) });

export interface Interrupted {
  readonly id: string;
  readonly state: State;
  readonly parts: Run;
  readonly reads: readonly Read[];
}

const folderOf = (repository: string): string => `resume/${repository}/`;

/** The interrupted backup to this repository that got furthest, if any is recent. */
export async function findInterrupted(
  notes: Notes,
  repository: string,
  timeline: string,
): Promise<Interrupted | undefined> {
  const names = await notes.list(folderOf(repository));
  let best: Interrupted | undefined;
  for (const first of names.filter((name) => name.endsWith(padded(0)))) {
    const [start, ...steps] = await Promise.all(
      names
        .filter((name) => name.startsWith(first.slice(0, -padded(0).length)))
        .map((name) => readUnlessDamaged(notes, name)),
    );
    if (!v.is(startSchema, start) || !v.is(v.array(stepSchema), steps)) continue;
    if (start.timeline !== timeline || Date.now() - start.startedAt > MAX_AGE_MS) continue;
    const parts = steps.flatMap((step) => step.parts);
    // The owners go into the new backup's control record, which has to be readable.
    if (!parts.every((part) => v.is(idSchema, ownerOf(part)))) continue;
    if (parts.length > (best?.parts.length ?? 0))
      best = {
        id: start.id,
        state: start.state,
        parts,
        reads: steps.flatMap(({ reads }) => reads),
      };
  }
  return best;
}

/** The new backup takes its whole catalog from the note, so the old one's control record has to agree. */
export async function isConfirmed(vault: Vault, { id, state }: Interrupted): Promise<boolean> {
  const control = await vault.readJson(nameOf.control(id), controlSchema).catch((error) => {
    if (!isStillOpenError(error, "DAMAGED")) throw error;
  });
  return isDeepStrictEqual(control?.state, state);
}

/** Reads the parts back and counts them. Returns those that are whole, up to the first that is not. */
export async function keepParts(
  vault: Vault,
  { parts, reads }: Interrupted,
  check: CopyCheck,
): Promise<Run> {
  const kept: RunPart[] = [];
  try {
    for await (const { part, tallies } of readBlocks(vault, parts)) {
      check.tallies.add(tallies);
      kept.push(part as RunPart);
    }
  } catch (error) {
    if (!isStillOpenError(error, "DAMAGED")) throw error;
  }
  for (const read of reads) if (read.start <= (kept.at(-1)?.last ?? "")) check.noteRead(read);
  return kept;
}

export function addressAfter(kept: Run): Uint8Array | undefined {
  const last = kept.at(-1)?.last;
  return last === undefined ? undefined : fromByteString(`${last}\0`);
}

/** The backup whose folder a part is in. */
export function ownerOf({ name }: RunPart): string {
  return name.split("/")[1] as string;
}

export async function forgetInterrupted(notes: Notes, repository: string): Promise<void> {
  await notes.delete(await notes.list(folderOf(repository)));
}

/** Notes a copy's parts as they arrive, in order. It only saves work, so its failures do not count. */
export class CopyJournal {
  readonly #notes: Notes;
  readonly #prefix: string;
  readonly #check: CopyCheck;
  readonly #start: Omit<v.InferOutput<typeof startSchema>, "state"> & { state: State };
  readonly #waiting: Promise<RunPart>[];
  #writing: Promise<void> = Promise.resolve();
  #steps = 0;
  #notedReads = 0;

  constructor(
    notes: Notes,
    repository: string,
    start: { id: string; timeline: string; startedAt: number; state: State },
    kept: Run,
    check: CopyCheck,
  ) {
    this.#notes = notes;
    this.#prefix = `${folderOf(repository)}${start.id}-`;
    this.#start = start;
    this.#check = check;
    this.#waiting = kept.map((part) => Promise.resolve(part));
  }

  add(upload: Promise<RunPart>): void {
    this.#waiting.push(upload);
    // After one failure nothing more is noted, so the notes never skip a part.
    this.#writing = this.#writing.then(() => this.#write());
    this.#writing.catch(() => {});
  }

  async settle(): Promise<void> {
    await this.#writing.catch(() => {});
  }

  async #write(): Promise<void> {
    const parts: RunPart[] = [];
    try {
      for (const upload of this.#waiting.splice(0)) parts.push(await upload);
    } finally {
      if (parts.length > 0) await this.#note(parts);
    }
  }

  async #note(parts: Run): Promise<void> {
    if (this.#steps === 0) await this.#notes.create(this.#prefix + padded(0), this.#start);
    const reads = this.#check.reads.slice(this.#notedReads);
    this.#notedReads += reads.length;
    await this.#notes.create(this.#prefix + padded(++this.#steps), { parts, reads });
  }
}
