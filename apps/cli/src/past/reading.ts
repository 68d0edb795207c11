import { openPast, type Past, type Repository } from "@stillopen/backup";
import { StillOpenError } from "@stillopen/core";
import type { DataSetInfo, Entry, Key, Store } from "@stillopen/store";
import type { Point, PointFlags } from "../arguments/point-flags.js";
import type { StoreFlags } from "../arguments/store-flags.js";
import type { Context } from "../context.js";
import { usageError } from "../failure.js";
import { repositoryAt, withRepositoryOf } from "./attached.js";

export interface ReadFlags extends PointFlags, StoreFlags {
  readonly repository?: string;
}

/** One data set at one position. */
export interface Records {
  readonly count: number;
  get(key: Key): Promise<unknown>;
  scan(): AsyncIterable<Entry>;
}

export interface Reading<T> {
  readonly value: T;
  /** Where it was read: a store or a repository. */
  readonly from: { readonly store: string } | { readonly repository: string };
  readonly timeline: string;
  readonly position: number;
  readonly time: number;
}

export interface ReadRequest<T> {
  readonly location: string;
  readonly dataSet: string;
  readonly flags: ReadFlags;
  readonly point: Point;
  /** On a store, it may run more than once. */
  read(records: Records): Promise<T>;
}

const MAX_NAMES_SHOWN = 20;

/** Reads a store as it is, or a repository at any point. A store's past is its repository's, and its own log. */
export async function readDataSet<T>(
  context: Context,
  request: ReadRequest<T>,
): Promise<Reading<T>> {
  const { location, flags, point } = request;
  if (await context.isRepository(location)) {
    checkNoStoreFlags(flags);
    await using repository = await repositoryAt(context, location);
    return await readPast(repository, await open(repository), request);
  }
  await using store = await context.openStore(location, flags, { readOnly: true });
  if (Object.keys(point.options).length === 0) return await readNow(context, store, request);
  const found = await withRepositoryOf(context, store, flags.repository, async (repository) => {
    const named = flags.timeline !== undefined || flags.source !== undefined;
    return { repository, past: await open(repository, named ? undefined : store) };
  });
  if (!found) throw noRepository(store);
  return await readPast(found.repository, found.past, request);

  function open(repository: Repository, survivingLogs?: Store): Promise<Past> {
    // A bar would tear records that go to the same terminal.
    const { signal } = context;
    return openPast(repository, {
      ...point.options,
      survivingLogs,
      dataSets: [request.dataSet],
      signal,
    });
  }
}

export function checkNoStoreFlags({ logs, moved, repository }: ReadFlags): void {
  if (logs === undefined && !moved && repository === undefined) return;
  throw usageError(
    "--logs, --moved and --repository are for a store, and this is a repository.",
    "Leave them out.",
  );
}

export function noRepository(store: Store): StillOpenError {
  return new StillOpenError(
    "REPOSITORY_NOT_FOUND",
    `${store.location} has no attached repository to find that point in.`,
    {
      hint: "Name one with --repository. `stillopen history` shows a record's earlier values from the store's own log.",
    },
  );
}

async function readPast<T>(
  repository: Repository,
  opened: Past,
  { dataSet: name, read }: ReadRequest<T>,
): Promise<Reading<T>> {
  await using past = opened;
  const { count } = find(await past.listDataSets(), name);
  const dataSet = await past.dataSet(name);
  const value = await read({ count, get: (key) => dataSet.get(key), scan: () => dataSet.scan() });
  const { timeline, position, time } = past;
  return { value, from: { repository: repository.location }, timeline, position, time };
}

async function readNow<T>(
  { signal }: Context,
  store: Store,
  { dataSet: name, read }: ReadRequest<T>,
): Promise<Reading<T>> {
  const { count } = find(await store.listDataSets(), name);
  const dataSet = await store.dataSet(name);
  const result = await store.transaction(
    (tx) => read({ count, get: (key) => tx.get(dataSet, key), scan: () => tx.scan(dataSet) }),
    { signal },
  );
  return { ...result, from: { store: store.location }, timeline: store.timeline };
}

function find(dataSets: readonly DataSetInfo[], name: string): DataSetInfo {
  const found = dataSets.find((each) => each.name === name);
  if (found) return found;
  const names = dataSets.slice(0, MAX_NAMES_SHOWN).map((each) => JSON.stringify(each.name));
  if (dataSets.length > names.length) names.push("and more");
  throw new StillOpenError("DATA_SET_NOT_FOUND", `There is no data set ${JSON.stringify(name)}.`, {
    hint: `The store has ${names.join(", ") || "none"}.`,
  });
}
