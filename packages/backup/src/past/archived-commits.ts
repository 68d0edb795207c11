import {
  checkOptions,
  dataSetNotFound,
  flagSchema,
  type Source,
  type SqlValue,
  StillOpenError,
  signalSchema,
  throwIfAborted,
} from "@stillopen/core/internal";
import type { Commits, Key, RecordChange, Store, UndoOptions, UndoResult } from "@stillopen/store";
import type { OlderLog } from "@stillopen/store/internal";
import * as v from "valibot";
import type { OptionsOf } from "../options/option.js";
import { type GoalOptions, goalEntries, timelineEntries } from "../options/restore.js";
import { readLine } from "../repository/archive-reader.js";
import { checkRepository, Repository } from "../repository/repository.js";
import { requireArchiveOf, requireSource } from "../repository/sources.js";
import { chooseTimeline } from "../restore/choose.js";
import { loadStore, STORE_KIND } from "../sources/store-location.js";
import { isStore, type Subject } from "./line.js";
import { lineEntries } from "./log.js";
import { kindIn } from "./readers.js";
import { type DatabaseUndoOptions, type DatabaseUndoResult, rowHistory, undoRows } from "./rows.js";

interface WithArchive {
  /** Has the commits that the store's own log no longer does. */
  readonly repository?: Repository | undefined;
  readonly signal?: AbortSignal | undefined;
}

/** `timeline` and `source` are for a repository. For a database, a point ends the list there. */
export interface HistoryOptions
  extends WithArchive,
    OptionsOf<typeof timelineEntries>,
    GoalOptions {}

/** A value for each column of the primary key. A single one needs no array. */
export type RowKey = SqlValue | readonly SqlValue[];

const archiveEntries = { repository: v.optional(v.unknown()), signal: signalSchema };
const repositoryEntries = { ...timelineEntries, signal: signalSchema };

/** `store.undo`, reading a repository's archive where the store's own log is gone. */
export function undo(
  store: Store,
  commits: Commits,
  options?: UndoOptions & WithArchive,
): Promise<UndoResult>;
/** Backs out commits of a live database as one new transaction, and keeps all later work. */
export function undo(
  database: Source,
  commits: Commits,
  options: DatabaseUndoOptions,
): Promise<DatabaseUndoResult>;
export async function undo(
  store: Store | Source,
  commits: Commits,
  options: UndoOptions & WithArchive = {},
): Promise<UndoResult | DatabaseUndoResult> {
  if (!isStore(store)) {
    if (typeof store?.openSession === "function") return undoRows(store, commits, options);
    throw wrongHandle("undo() takes an open store, or a database.");
  }
  checkOptions("undo", { dryRun: flagSchema, ...archiveEntries }, options);
  const { repository: _, ...rest } = options;
  return store.undo(commits, rest, olderLogOf(store, options));
}

/** A record's or a row's changes, oldest first, in a repository, or in a live source and the repository given with it. */
export async function* history(
  of: Subject,
  dataSet: string,
  key: Key | RowKey,
  options: HistoryOptions = {},
): AsyncGenerator<RecordChange> {
  if (await hasRows(of, options)) {
    checkOptions("history", { ...goalEntries, ...lineEntries }, options);
    return yield* rowHistory(of, dataSet, key, options);
  }
  const entries = of instanceof Repository ? repositoryEntries : archiveEntries;
  checkOptions("history", entries, options);
  throwIfAborted(options.signal);
  for await (const change of changesIn(of as Store | Repository, dataSet, key as Key, options)) {
    throwIfAborted(options.signal);
    yield change;
  }
  throwIfAborted(options.signal);
}

async function hasRows(of: Subject, options: HistoryOptions): Promise<boolean> {
  if (of instanceof Repository) return (await kindIn(of, { ...options })) !== STORE_KIND;
  return !isStore(of) && typeof of?.openSession === "function";
}

async function* changesIn(
  of: Store | Repository,
  dataSet: string,
  key: Key,
  options: HistoryOptions,
): AsyncGenerator<RecordChange> {
  if (!(of instanceof Repository)) {
    if (typeof of?.history !== "function")
      throw wrongHandle("history() takes an open store, or a repository.");
    return yield* of.history(dataSet, key, olderLogOf(of, options));
  }
  const access = await requireSource(of, options);
  const all = await access.history();
  const timeline = chooseTimeline(all, of.location, options);
  const known = all.dataSetsOf(timeline);
  let exists = known.some(({ name }) => name === dataSet);
  async function* batches() {
    for await (const batch of readLine(access, all, timeline, 1, timeline.head)) {
      exists ||= batch.commits.some(({ events }) =>
        events.some((event) => "dataSet" in event && "name" in event && event.name === dataSet),
      );
      yield batch;
    }
  }
  yield* (await loadStore()).changesTo(dataSet, key, known, batches());
  if (!exists) throw dataSetNotFound(dataSet);
}

function wrongHandle(message: string): StillOpenError {
  return new StillOpenError("INVALID_ARGUMENT", message, {
    hint: "Open the location first, and check the order of the arguments.",
  });
}

function olderLogOf(store: Store, { repository, signal }: WithArchive): OlderLog | undefined {
  if (repository === undefined) return undefined;
  checkRepository(repository);
  return async function* (from, through) {
    const access = await requireArchiveOf(
      repository,
      [store.timeline, ...store.ancestors.map((fork) => fork.timeline)],
      signal,
    );
    const all = await access.history();
    const own = all.findBySource(store.timeline);
    if (own) return yield* readLine(access, all, own, from, through);
    // A restored store that has not been backed up yet has its past in its parent.
    const [fork] = store.ancestors;
    const parent = fork && all.find(fork.timeline);
    if (parent) yield* readLine(access, all, parent, from, Math.min(through, fork.position));
  };
}
