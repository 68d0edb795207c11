import {
  checkOptions,
  endOf,
  type LongCallOptions,
  longCallEntries,
  type ReplayReader,
  type Source,
  type SqlReader,
  type SqlRow,
  StillOpenError,
} from "@stillopen/core/internal";
import * as v from "valibot";
import { forwardProgress, reporterOf } from "../long-call.js";
import { type PointOptions, pointEntries } from "../options/restore.js";
import { type Access, checkRepository, Repository } from "../repository/repository.js";
import type { Plan } from "../restore/plan.js";
import { logOf } from "../restore/planned-log.js";
import { STORE_KIND } from "../sources/store-location.js";
import { isStore, type LineOptions, needsRepository, type Subject } from "./line.js";
import { atPoint } from "./open-past.js";
import { copyInPlace, readerOf, requireReplays } from "./readers.js";

/** `signal` also ends the view, with any statement that is running. */
export interface QueryOptions
  extends PointOptions,
    LongCallOptions,
    Pick<LineOptions, "repository"> {}

/** A database at one point, to run read-only SQL on. */
export interface DatabaseView extends SqlReader, AsyncDisposable {
  /** Undefined for a live database as it is now. */
  readonly point:
    | { readonly timeline: string; readonly position: number; readonly time: number }
    | undefined;
}

/**
 * Opens a repository's database at any restorable point, and fetches only the pages that statements need.
 * A live database is read as it is, unless a point is given.
 */
export async function openQuery(of: Subject, options: QueryOptions = {}): Promise<DatabaseView> {
  checkOptions(
    "openQuery",
    { ...pointEntries, repository: v.optional(v.unknown()), ...longCallEntries },
    options,
  );
  const { repository, ...rest } = options;
  const open = (access: Access, plan: Plan): Promise<DatabaseView> => viewOf(access, plan, options);
  if (of instanceof Repository && repository === undefined) return atPoint(of, rest, open);
  if (of instanceof Repository || typeof of?.openSession !== "function")
    throw new StillOpenError(
      "INVALID_ARGUMENT",
      "openQuery() takes a repository, or a live database and its repository.",
    );
  const reader = await sqlReaderOf(isStore(of) ? STORE_KIND : String(Reflect.get(of, "kind")));
  if (Object.keys(pointEntries).every((name) => Reflect.get(options, name) === undefined))
    return disposable(await reader.queryLive(of, options.signal), undefined, async () => {});
  if (repository === undefined) throw needsRepository(of.location);
  checkRepository(repository);
  const isNamed = options.timeline !== undefined || options.source !== undefined;
  return atPoint(
    repository,
    { ...rest, survivingLogs: isNamed ? undefined : (of as Source) },
    open,
  );
}

/** The rows of one statement. */
export async function query(
  of: Subject,
  sql: string,
  options: QueryOptions = {},
): Promise<SqlRow[]> {
  await using view = await openQuery(of, options);
  return await (await view.prepare(sql)).all();
}

async function sqlReaderOf(kind: string): Promise<ReplayReader> {
  return requireReplays(await readerOf(kind), kind, "SQL to query");
}

async function viewOf(access: Access, plan: Plan, options: QueryOptions): Promise<DatabaseView> {
  const { timeline, backup, position } = plan;
  const reader = await sqlReaderOf(backup.kind);
  const replay = reader.replay(await copyInPlace(access, timeline, backup), undefined);
  const [report, start] = [reporterOf(options), backup.recoveryTime.position];
  try {
    let { time } = backup.recoveryTime;
    for await (const batch of position > start ? logOf(access, plan) : []) {
      for (const commit of batch.commits)
        if (commit.position <= position) await replay.skip(commit);
      const reached = Math.min(endOf(batch).position, position);
      time = batch.time;
      await report(forwardProgress(start, reached, position));
    }
    return disposable(
      await replay.query(options.signal),
      { timeline: timeline.id, position, time },
      () => replay.close(),
    );
  } catch (error) {
    await replay.close();
    throw error;
  }
}

function disposable(
  reader: SqlReader,
  point: DatabaseView["point"],
  release: () => Promise<void>,
): DatabaseView {
  const close = (): Promise<void> => reader.close().finally(release);
  return {
    point,
    prepare: (sql) => reader.prepare(sql),
    get: (table, key) => reader.get(table, key),
    close,
    [Symbol.asyncDispose]: close,
  };
}
