import { type Driver, type Source, type SourcePattern, StillOpenError } from "@stillopen/core";
import { nameOfSource } from "../locations.js";
import { checkSourceName, type Wanted } from "../repository/placement.js";
import type { Repository } from "../repository/repository.js";

/** A source under a name of your choice. For a pattern, the name is a folder that its matches' names start with. */
export interface NamedSource {
  readonly source: Source | Driver | SourcePattern;
  readonly name: string;
}

/** One of the things that `backup` and `protect` take an array of. */
export type GivenSource = Source | Driver | SourcePattern | NamedSource;

export interface GivenAlone {
  readonly source: Source | Driver;
  readonly name: string;
  /** Whether the caller chose the name. Otherwise the source keeps any that the repository knows it by. */
  readonly isNamed: boolean;
}

export interface GivenPattern {
  readonly pattern: SourcePattern;
  /** What the names of its matches start with. */
  readonly prefix: string;
}

export function isPattern(given: unknown): given is SourcePattern {
  return typeof (given as Partial<SourcePattern> | undefined)?.scan === "function";
}

function isNamed(given: GivenSource): given is NamedSource {
  return Object(given) === given && "source" in given && !("location" in given);
}

/** Whether it is anything but one plain source. */
export function isSeveral(given: GivenSource | readonly GivenSource[]): boolean {
  return Array.isArray(given) || isPattern(given) || isNamed(given as GivenSource);
}

/** Tells the patterns from the rest, and gives each of the rest the shortest name that no other has. */
export function sortOut(given: GivenSource | readonly GivenSource[]): {
  singles: GivenAlone[];
  patterns: GivenPattern[];
} {
  const [singles, patterns] = [[] as GivenAlone[], [] as GivenPattern[]];
  for (const each of [given].flat()) {
    const { source, name } = isNamed(each) ? each : { source: each, name: undefined };
    if (isNamed(each)) checkSourceName(name);
    if (typeof source?.location !== "string") {
      throw new StillOpenError("INVALID_ARGUMENT", "That is not something to back up.", {
        hint: 'Pass an open store, its location, such as local("./folder"), or await sqlite("app.db").',
      });
    }
    if (isPattern(source)) patterns.push({ pattern: source, prefix: name ? `${name}/` : "" });
    else singles.push({ source, name: name ?? nameOfSource(source), isNamed: name !== undefined });
  }
  if (singles.length + patterns.length === 0)
    throw new StillOpenError("INVALID_ARGUMENT", "There is no source to back up.");
  const isShared = (one: GivenAlone, all: readonly GivenAlone[]): boolean =>
    all.some((other) => other !== one && other.name === one.name);
  const told = singles.map((each) =>
    each.isNamed || !isShared(each, singles) ? each : { ...each, name: each.source.location },
  );
  const twice = told.find((each) => each.isNamed && isShared(each, told));
  if (twice) throw nameTaken(twice.name);
  // Two accounts can have buckets of one name.
  const apart = told.map((each, index) =>
    isShared(each, told.slice(0, index)) ? { ...each, name: `${each.name}-${index + 1}` } : each,
  );
  return { singles: apart, patterns };
}

/** The part of a repository that the `source` option names. That, like a source's handle, is for one source. */
export function placeForGiven(
  repository: Repository,
  { source }: { readonly source?: string | undefined },
  isAlone: boolean,
): Repository {
  const handle = source === undefined ? repository : repository.source(source);
  if (isAlone || !handle.placement) return handle;
  throw new StillOpenError(
    "INVALID_ARGUMENT",
    "One name cannot serve several sources, or a pattern.",
    {
      hint: "Leave the source option (--source) out, and pass the whole repository.",
    },
  );
}

/** `all` are the sources that were given with it, itself included. It is undefined for one given by itself. */
export function wantedFor(
  { name, isNamed }: GivenAlone,
  identity: Wanted["identity"],
  all: readonly GivenAlone[] | undefined,
  { takeOver }: Pick<Wanted, "takeOver">,
): Wanted {
  if (isNamed) return { name };
  const beside = all?.flatMap((each) => (each.name === name ? [] : [each.name]));
  return { name, identity, beside, takeOver };
}

export function nameTaken(name: string): StillOpenError {
  return new StillOpenError("INVALID_ARGUMENT", `Two sources are named ${JSON.stringify(name)}.`, {
    hint: "Use one pattern that covers both, such as data/*/app.db, or give each a name of its own.",
  });
}
