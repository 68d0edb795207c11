import {
  type CopyRecords,
  READERS,
  type Reader,
  type ReplayReader,
  StillOpenError,
} from "@stillopen/core/internal";
import { BlockCache, lookUp, scanRuns } from "@stillopen/objects/internal";
import type { Manifest } from "../repository/manifest.js";
import { ifPruned } from "../repository/overtaken.js";
import type { Access, Repository } from "../repository/repository.js";
import { requireSource, type SourceChoice } from "../repository/sources.js";
import { chainOf, StoredCopy } from "../repository/stored-copy.js";
import type { Timeline } from "../repository/timeline.js";
import { chooseTimeline } from "../restore/choose.js";
import { loadStore, STORE_KIND } from "../sources/store-location.js";

export async function readerOf(kind: string): Promise<Reader> {
  if (kind === STORE_KIND) await loadStore();
  const load = READERS.get(kind);
  if (load) return load();
  throw new StillOpenError(
    "UNSUPPORTED",
    `Nothing that is loaded can read the rows of a source of kind ${JSON.stringify(kind)}.`,
    {
      hint: 'Load its package first (--plugin PACKAGE). For SQLite: import "@stillopen/sqlite". Otherwise restore the point, and open that.',
    },
  );
}

export function replays(reader: Reader): reader is ReplayReader {
  return "replay" in reader;
}

/** `what` follows "has no", as in "SQL to query". */
export function requireReplays(reader: Reader, kind: string, what: string): ReplayReader {
  if (replays(reader)) return reader;
  throw new StillOpenError(
    "UNSUPPORTED",
    `A source of kind ${JSON.stringify(kind)} has no ${what}.`,
    {
      hint: "That is for a SQLite database. log and diff serve this source too.",
    },
  );
}

/** The kind of the source that the options name, which says what package has to be loaded to read it. */
export async function kindIn(repository: Repository, choice: SourceChoice): Promise<string> {
  const access = await requireSource(repository, choice);
  const history = await access.history({ from: Number.POSITIVE_INFINITY });
  const kinds = new Set(history.backups.map(({ kind }) => kind));
  const [only] = kinds;
  return kinds.size === 1 && only
    ? only
    : chooseTimeline(history, repository.location, choice).latest.kind;
}

/** Reads of it outlive the call that opened it, so they do not take that one's signal. */
export async function copyInPlace(
  access: Access,
  timeline: Timeline,
  backup: Manifest,
): Promise<CopyRecords> {
  const vault = access.vault.withSignal(undefined);
  const explain = ifPruned({ ...access, vault }, backup);
  const { state, runs } = await StoredCopy.open(access.vault, chainOf(timeline, backup)).catch(
    explain,
  );
  const cache = new BlockCache(vault);
  return {
    state,
    get: (address) => lookUp(cache, runs, address).catch(explain),
    scan: (request) => scanRuns(cache, runs, request).catch(explain),
  };
}
