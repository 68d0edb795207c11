import {
  changesIn,
  type DataSetState,
  dataSetOf,
  isPatch,
  isStillOpenError,
  type State,
  type StorageWrite,
  Tallies,
  throwIfAborted,
} from "@stillopen/core/internal";
import { type EntryStream, ScratchMap } from "@stillopen/objects/internal";
import type { Manifest } from "../repository/manifest.js";
import { doomedBackups } from "../repository/removals.js";
import type { Access } from "../repository/repository.js";
import { chainOf, StoredCopy } from "../repository/stored-copy.js";
import type { Timeline } from "../repository/timeline.js";
import type { CheckedCapture } from "../sources/checked-capture.js";
import type { OpenSource } from "../sources/open-source.js";
import { isUnlogged } from "../unlogged.js";
import { logSince } from "./log-since.js";
import type { RunSettings } from "./settings.js";
import { Sidefile } from "./sidefile.js";

/** Each link costs a restore some memory. */
const MAX_CHAIN = 64;

/** What has changed between a parent's Recovery Time and this backup's. */
export interface KnownChanges {
  /** Data sets that were loaded without logging since, and have to be copied whole. */
  readonly loaded: readonly DataSetState[];
  /** Every other record that changed, as of the Recovery Time. Deletions are included. */
  entries(): EntryStream;
  close(): Promise<void>;
}

export interface Increment {
  /** The parent first. */
  readonly chain: readonly Manifest[];
  readonly beneath: StoredCopy;
  /** Undefined where nothing has a record of them. The source is then compared with `beneath`. */
  readonly changes: KnownChanges | undefined;
}

/**
 * Chooses a parent, and asks what has changed since: first the source, and then the log. Returns the
 * reason if there can be no increment.
 */
export async function gatherIncrement(
  session: OpenSource,
  capture: CheckedCapture,
  access: Access,
  timeline: Timeline | undefined,
  settings: RunSettings,
): Promise<Increment | string> {
  const { state } = capture;
  const parent = timeline?.backupsOf().findLast(({ end }) => end.position <= state.point.position);
  if (!timeline || !parent) return "this timeline has no backup of the whole source yet";
  try {
    const chain = chainOf(timeline, parent);
    if (chain.length >= MAX_CHAIN) return `its chain has reached ${MAX_CHAIN} backups`;
    // A killed prune leaves its proposals, and would fail every increment until the next prune.
    const doomed = await doomedBackups(access.vault);
    if (chain.some(({ id }) => doomed.has(id))) return "a prune has begun to remove its chain";
    const beneath = await StoredCopy.open(access.vault, chain);
    await beneath.checkPresent();
    const inParent = new Set(parent.dataSets.map(({ id }) => id));
    const loaded = state.dataSets.filter((each) => isUnlogged(each) && !inParent.has(each.id));
    const span = { start: beneath.state, end: state, loaded };
    const changes =
      (await changesBySource(session, capture, span, settings)) ??
      (session.hasLog ? await changesByLog(session, access, timeline, span, settings) : undefined);
    return { chain, beneath, changes };
  } catch (error) {
    if (!isStillOpenError(error, "RETIRED", "DAMAGED", "LIMIT_EXCEEDED")) throw error;
    return cannotBuildOn(parent, error);
  }
}

export function cannotBuildOn({ id }: Manifest, { message }: Error): string {
  return `backup ${id} cannot be built on: ${message.replace(/\.$/, "")}`;
}

/** From the parent's Recovery Time to this backup's. */
interface Span {
  readonly start: State;
  readonly end: State;
  readonly loaded: readonly DataSetState[];
}

async function changesBySource(
  session: OpenSource,
  capture: CheckedCapture,
  { start, end, loaded }: Span,
  { scratchBytes }: RunSettings,
): Promise<KnownChanges | undefined> {
  const reads = await capture.changedSince(start.point.position);
  if (!reads) return undefined;
  const sidefile = new Sidefile(
    session,
    end.point,
    new Set(end.dataSets.map(({ id }) => id)),
    scratchBytes,
  );
  return {
    loaded,
    async *entries() {
      for await (const read of reads) yield await sidefile.rewind(read);
    },
    close: () => sidefile.close(),
  };
}

/** Undefined if neither the source nor the archive has all of that log, or if it lacks whole records. */
async function changesByLog(
  session: OpenSource,
  access: Access,
  timeline: Timeline,
  { start, end, loaded }: Span,
  { scratchBytes, signal }: RunSettings,
): Promise<KnownChanges | undefined> {
  const images = new ScratchMap("last", scratchBytes);
  const logged = new Set(end.dataSets.flatMap((each) => (loaded.includes(each) ? [] : [each.id])));
  const tallies = new Tallies(start.dataSets);
  try {
    for await (const { commits } of logSince(
      session,
      access,
      timeline,
      start.point,
      end.point.position,
    )) {
      for (const { events } of commits) {
        for (const event of events)
          if (event.type === "load") tallies.trust({ ...event, id: event.dataSet });
      }
      for await (const parts of changesIn(commits)) {
        throwIfAborted(signal);
        const writes: StorageWrite[] = [];
        for (const { key, before, after } of parts.flatMap(({ changes }) => changes)) {
          if (!logged.has(dataSetOf(key))) continue;
          if (isPatch(after)) return await images.close().then(() => undefined);
          tallies.change(key, before, after);
          writes.push({ key, value: after });
        }
        await images.put(writes);
      }
    }
    tallies.check(
      end.dataSets.filter(({ id }) => logged.has(id)),
      "The log",
      "",
    );
    return { loaded, entries: () => images.entries(), close: () => images.close() };
  } catch (error) {
    await images.close();
    if (isStillOpenError(error, "RETIRED")) return undefined;
    throw error;
  }
}
