// Which of a repository's sources a call is about.
import { StillOpenError } from "@stillopen/core";
import { readAhead } from "@stillopen/objects/internal";
import { MANIFESTS } from "./manifest.js";
import { Place } from "./place.js";
import { residentsAtTop, type Wanted } from "./placement.js";
import type { Access, Repository } from "./repository.js";
import { readSourceRecords, SOURCES, splitSourceName } from "./source-records.js";

/** How many sources a call about all of them works on at once. */
export const PARALLEL_SOURCES = 8;
const NAMES_SHOWN = 20;

export interface SourceChoice {
  readonly source?: string | undefined;
  readonly timeline?: string | undefined;
  readonly backup?: string | undefined;
  readonly signal?: AbortSignal | undefined;
}

/** A handle for the place of a source that writes. One that has a place already keeps it. */
export function placed(repository: Repository, wanted: Wanted): Repository {
  return repository.placement ? repository : repository.handleFor(wanted);
}

/**
 * A handle for the one source that the options name, by itself or by a timeline or a backup, or else for the
 * only one. With `mayLack`, a name that the repository does not have is no error.
 */
export async function chooseSource(
  repository: Repository,
  { source, timeline, backup, signal }: SourceChoice,
  mayLack = false,
): Promise<Repository> {
  if (repository.placement) return repository;
  const top = await repository.find(signal);
  if (!top || !(await top.vault.objects.holdsAnything(SOURCES))) return repository;
  if (source !== undefined) {
    const handle = repository.source(source);
    if (!mayLack) await requireSources(handle, { signal });
    return handle;
  }
  const all = await requireSources(repository, { signal });
  const fitting: Access[] = [];
  const fits = async (access: Access): Promise<Access[]> => {
    if (timeline === undefined && backup === undefined) return [access];
    const { backups } = await access.history({ from: Number.POSITIVE_INFINITY });
    const has = backups.some((each) =>
      timeline === undefined ? [each.id, each.group].includes(backup) : each.timeline === timeline,
    );
    return has ? [access] : [];
  };
  for await (const found of readAhead(all, PARALLEL_SOURCES, fits)) fitting.push(...found);
  const [only, ...others] = all.length === 1 ? all : fitting;
  if (only && others.length === 0)
    return only.place ? repository.source(only.place.name) : repository;
  const sources = await namesIn(top);
  throw new StillOpenError(
    "AMBIGUOUS_TIMELINE",
    `The repository at ${repository.location} holds several sources: ${shown(sources)}.`,
    { hint: "Say which with the source option (--source).", details: { sources } },
  );
}

export async function requireSource(repository: Repository, choice: SourceChoice): Promise<Access> {
  if (repository.placement) return (await requireSources(repository, choice))[0] as Access;
  return (await chooseSource(repository, choice)).require(choice.signal);
}

/** For reading: the source that has a timeline of this id, or of one of these. Failing that, the top. */
export async function requireArchiveOf(
  repository: Repository,
  timelines: string | readonly string[],
  signal: AbortSignal | undefined,
): Promise<Access> {
  const access = await repository.require(signal);
  const records = repository.placement ? [] : await readSourceRecords(access.top);
  const [record] = [timelines]
    .flat()
    .flatMap((id) => records.filter((each) => each.timelines.includes(id)));
  return record ? new Place(access.top, record).accessFrom(access) : access;
}

/** Every source, or the named one. Those at the top share one access. There is at least one. */
export async function requireSources(
  repository: Repository,
  { source, signal }: Pick<SourceChoice, "source" | "signal">,
): Promise<Access[]> {
  const handle = source === undefined ? repository : placed(repository, { name: source });
  const access = await handle.require(signal);
  const { place, vault, top } = access;
  if (place && !(await vault.objects.holdsAnything(MANIFESTS)) && !(await place.record(top))) {
    const names = await namesIn(await handle.whole.require(signal));
    throw new StillOpenError(
      "OUT_OF_RANGE",
      `The repository at ${repository.location} has no source ${JSON.stringify(place.name)}.`,
      { hint: names.length > 0 ? `It has ${shown(names)}.` : "It has none." },
    );
  }
  if (handle.placement) return [access];
  const named = (await readSourceRecords(top)).map((each) =>
    new Place(top, each).accessFrom(access),
  );
  const usesTop = named.length === 0 || (await vault.objects.holdsAnything(MANIFESTS));
  return usesTop ? [access, ...named] : named;
}

/** The sources that have backups and have lost the record of their names. It lists all of `sources/`. */
export async function unrecordedSources(top: Access): Promise<Access[]> {
  const ids = new Set<string>();
  for (const { name } of await top.vault.objects.listPart(SOURCES, { namesOnly: true })) {
    const [id, rest] = splitSourceName(name);
    if (rest.startsWith(MANIFESTS)) ids.add(id);
  }
  // After the listing, since a record is written before a manifest.
  if (ids.size > 0) for (const { id } of await readSourceRecords(top.vault)) ids.delete(id);
  const found: Access[] = [];
  for (const id of ids) {
    const at = (name: string): Access => new Place(top.vault, { id, name }).accessFrom(top);
    const [name] = (await at(id).history({ from: Number.POSITIVE_INFINITY })).members;
    if (name !== undefined) found.push(at(name));
  }
  return found;
}

/** For messages. The sources at the top go by the repository's location. */
export function nameOfAccess({ place, top }: Access): string {
  return place?.name ?? top.objects.driver.location;
}

async function namesIn(top: Access): Promise<string[]> {
  const all = [...(await residentsAtTop(top)), ...(await readSourceRecords(top.vault))];
  return all.map(({ name }) => name);
}

export function shown(names: readonly string[]): string {
  const some = names.slice(0, NAMES_SHOWN).map((name) => JSON.stringify(name));
  const more = names.length - some.length;
  return some.join(", ") + (more > 0 ? ` and ${more} more` : "");
}
