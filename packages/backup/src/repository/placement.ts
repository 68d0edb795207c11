import { type SourceIdentity, StillOpenError } from "@stillopen/core";
import type { Keys } from "@stillopen/objects/internal";
import { KEYS, MANIFESTS } from "./manifest.js";
import { type Holdings, type Match, Place } from "./place.js";
import { readSourceRecords, sourceIdOf } from "./source-records.js";

const NAME_BYTES = 1024;

/** A source whose place in a repository is wanted. */
export interface Wanted {
  readonly name: string;
  /** With this, the name is only a default: the source goes on wherever it, or its ancestor, is known. */
  readonly identity?: Pick<SourceIdentity, "timeline" | "ancestry"> | undefined;
  /** The names of the other sources that were given with it. Unset if it was given by itself. */
  readonly beside?: readonly string[] | undefined;
  readonly match?: Match | undefined;
  readonly takeOver?: boolean | undefined;
}

/** A source that a repository has. One at its top has no id. */
export interface Resident {
  readonly name: string;
  readonly id: string | undefined;
  readonly timelines: readonly string[];
}

/** Finds one source's place when the repository is first reached, and keeps to it. */
export class Placement {
  readonly wanted: Wanted;
  #chosen: { readonly keys: Keys; readonly place: Place | undefined } | undefined;

  constructor(wanted: Wanted) {
    this.wanted = wanted;
  }

  async accessFrom<A extends Holdings>(top: A): Promise<A> {
    const { keys } = top.vault;
    if (this.#chosen?.keys !== keys) {
      const { name, id } = await choose(top, this.wanted);
      const place = id === undefined ? id : new Place(top.vault, { id, name }, this.wanted.match);
      if (this.#chosen?.keys !== keys) this.#chosen = { keys, place };
    }
    return this.#chosen.place?.accessFrom(top) ?? top;
  }
}

export function checkSourceName(name: unknown): asserts name is string {
  const isText = typeof name === "string" && name !== "" && name.isWellFormed();
  if (isText && Buffer.byteLength(name) <= NAME_BYTES) return;
  throw new StillOpenError(
    "INVALID_ARGUMENT",
    `A source's name is 1 to ${NAME_BYTES} bytes of text.`,
    {
      hint: "`list` shows the names that a repository has.",
    },
  );
}

/** Those that were given by themselves, or were backed up together in format 1. */
export async function residentsAtTop(top: Holdings): Promise<Resident[]> {
  if (!(await top.vault.objects.holdsAnything(MANIFESTS))) return [];
  const { members, timelines } = await top.history({ from: Number.POSITIVE_INFINITY });
  return members.map((name) => ({
    name,
    id: undefined,
    timelines: timelines.flatMap(({ id, latest }) =>
      latest.member === name ? [id, latest.source] : [],
    ),
  }));
}

async function choose(top: Holdings, wanted: Wanted): Promise<Pick<Resident, "name" | "id">> {
  const { name, identity, beside, takeOver } = wanted;
  const fresh = { name, id: sourceIdOf(top.vault, name) };
  if (!identity) return (await residentNamed(top, fresh)) ?? fresh;
  const records = await readSourceRecords(top.vault);
  if (!beside && records.length === 0) return { name, id: undefined };

  const atTop = await residentsAtTop(top);
  const residents = [...records, ...atTop].filter((each) => !beside?.includes(each.name));
  const line = [identity.timeline, ...identity.ancestry.ancestors.map((fork) => fork.timeline)];
  const kin = residents.filter(({ timelines }) => timelines.some((id) => line.includes(id)));
  const found =
    kin.find((each) => each.name === name) ??
    kin.find(({ timelines }) => timelines.includes(identity.timeline)) ??
    residents.find((each) => each.name === name) ??
    kin[0] ??
    (beside ? fresh : (atTop[0] ?? (takeOver ? fresh : undefined)));
  if (found) return found;
  throw belongsToOthers(top.vault.objects.driver.location);
}

async function residentNamed(
  top: Holdings,
  { name, id }: { name: string; id: string },
): Promise<Resident | undefined> {
  const [own] = await readSourceRecords(top.vault, id);
  if (own) return own;
  // Hosts that created the repository at once each make their ids with a key of their own.
  const hasOtherKeys = (await top.vault.objects.list(KEYS, 2)).length > 1;
  const records = hasOtherKeys ? await readSourceRecords(top.vault) : [];
  return [...records, ...(await residentsAtTop(top))].find((each) => each.name === name);
}

/** A mistyped location must not mix one deployment's backups with another's. */
export function belongsToOthers(location: string): StillOpenError {
  return new StillOpenError(
    "FOREIGN_HISTORY",
    `The repository at ${location} belongs to other sources.`,
    {
      hint: "To add a source to it, give that a name (--source NAME), or give it together with one that is there. Otherwise use another repository.",
    },
  );
}
