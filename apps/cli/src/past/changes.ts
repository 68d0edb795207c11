import { history, openPast, type PastOptions, type Repository } from "@stillopen/backup";
import { throwIfAborted } from "@stillopen/core";
import type { Key, RecordChange, Store } from "@stillopen/store";
import type { Context } from "../context.js";
import { failureOf, usageError } from "../failure.js";
import { repositoryAt, withRepositoryOf } from "./attached.js";
import { checkNoStoreFlags, noRepository, type ReadFlags } from "./reading.js";

export interface ChangesRequest {
  readonly location: string;
  readonly dataSet: string;
  readonly key: Key;
  readonly flags: ReadFlags;
}

export interface Changes {
  readonly changes: readonly RecordChange[];
  /** Where the mark is, if one was given. */
  readonly markPosition?: number | undefined;
  readonly warnings: readonly string[];
}

/** A record's changes, oldest first, from a repository, or from a store and its repository. */
export async function readChanges(context: Context, request: ChangesRequest): Promise<Changes> {
  const { location, dataSet, key, flags } = request;
  const { signal } = context;
  const { timeline, source, mark } = flags;
  if (await context.isRepository(location)) {
    checkNoStoreFlags(flags);
    await using repository = await repositoryAt(context, location);
    const changes = await collect(
      history(repository, dataSet, key, { timeline, source, signal }),
      signal,
    );
    return { changes, markPosition: await findMark(repository, request, { signal }), warnings: [] };
  }
  if (timeline !== undefined || source !== undefined) {
    throw usageError(
      "A store has one history, so --timeline and --source are for a repository.",
      "Give the repository in place of the store.",
    );
  }
  await using store = await context.openStore(location, flags, { readOnly: true });
  const found = await readStore(context, store, request);
  if (mark === undefined) return found;
  const markPosition = await withRepositoryOf(context, store, flags.repository, (repository) =>
    findMark(repository, request, { signal, survivingLogs: store }),
  );
  if (markPosition === undefined) throw noRepository(store);
  return { ...found, markPosition };
}

async function readStore(
  context: Context,
  store: Store,
  { dataSet, key, flags }: ChangesRequest,
): Promise<Changes> {
  const { signal } = context;
  let goneThrough = 0;
  async function* noteWhatIsGone(_from: number, through: number): AsyncGenerator<never> {
    goneThrough = through;
    yield* [];
  }
  const local = await collect(store.history(dataSet, key, noteWhatIsGone), signal);
  if (goneThrough === 0) return { changes: local, warnings: [] };
  let why = "no repository is attached.";
  try {
    const changes = await withRepositoryOf(context, store, flags.repository, (repository) =>
      collect(history(store, dataSet, key, { repository, signal }), signal),
    );
    if (changes) return { changes, warnings: [] };
  } catch (error) {
    if (flags.repository !== undefined || signal.aborted) throw error;
    why = `its repository could not be read. ${failureOf(error).message}`;
  }
  const warning = `Changes up to position ${goneThrough} are not shown: the store no longer has that log, and ${why}`;
  return { changes: local, warnings: [warning] };
}

async function collect(
  changes: AsyncIterable<RecordChange>,
  signal: AbortSignal,
): Promise<RecordChange[]> {
  const all: RecordChange[] = [];
  for await (const change of changes) {
    throwIfAborted(signal);
    all.push(change);
  }
  return all;
}

async function findMark(
  repository: Repository,
  { dataSet, flags: { mark, timeline, source } }: ChangesRequest,
  options: Pick<PastOptions, "signal" | "survivingLogs">,
): Promise<number | undefined> {
  if (mark === undefined) return undefined;
  const point = { mark, timeline, source };
  await using past = await openPast(repository, { ...point, dataSets: [dataSet], ...options });
  return past.position;
}
