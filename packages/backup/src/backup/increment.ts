import {
  type DataSetState,
  dataSetOf,
  isStillOpenError,
  type SourceSession,
  type State,
  Tallies,
  throwIfAborted,
} from "@stillopen/core";
import { type EntryStream, ScratchMap } from "@stillopen/objects";
import type { Manifest } from "../repository/manifest.js";
import { doomedBackups } from "../repository/pruning-marks.js";
import type { Access } from "../repository/repository.js";
import { chainOf, StoredCopy } from "../repository/stored-copy.js";
import type { Timeline } from "../repository/timeline.js";
import { logSince } from "./log-since.js";
import type { RunSettings } from "./settings.js";

/** Each link costs a restore some memory. */
const MAX_CHAIN = 64;

/** What has changed since a parent's Recovery Time. */
export interface Increment {
  /** The parent first. */
  readonly chain: readonly Manifest[];
  /** Data sets that were loaded without logging since, and have to be copied whole. */
  readonly loaded: readonly DataSetState[];
  /** The last after image of every other record that changed, deletions included. */
  changes(): EntryStream;
  close(): Promise<void>;
}

/**
 * The record of changes is the log itself: the source keeps it until this repository has it, and the
 * repository keeps it from its last backup on. Returns the reason if there can be no increment.
 */
export async function gatherIncrement(
  session: SourceSession,
  access: Access,
  timeline: Timeline | undefined,
  state: State,
  { scratchBytes, signal }: RunSettings,
): Promise<Increment | string> {
  const parent = timeline?.backupsOf().findLast(({ end }) => end.position <= state.point.position);
  if (!timeline || !parent) return "this timeline has no backup of the whole source yet";
  const images = new ScratchMap("last", scratchBytes);
  try {
    const chain = chainOf(timeline, parent);
    if (chain.length >= MAX_CHAIN) return `its chain has reached ${MAX_CHAIN} backups`;
    // A killed prune leaves its tombstones, and would fail every increment until the next prune.
    const doomed = await doomedBackups(access.vault);
    if (chain.some(({ id }) => doomed.has(id))) return "a prune has begun to remove its chain";
    const beneath = await StoredCopy.open(access.vault, chain);
    await beneath.checkPresent();
    const start = beneath.state;
    const inParent = new Set(parent.dataSets.map(({ id }) => id));
    const loaded = state.dataSets.filter(
      ({ id, origin }) => origin !== undefined && !inParent.has(id),
    );
    const logged = new Set(
      state.dataSets.flatMap((each) => (loaded.includes(each) ? [] : [each.id])),
    );

    const tallies = new Tallies(start.dataSets);
    for await (const { commits } of logSince(
      { log: (session.changes ?? session.log).bind(session) },
      access,
      timeline,
      start.point,
      state.point.position,
    )) {
      throwIfAborted(signal);
      const changes = commits
        .flatMap((commit) => commit.changes)
        .filter(({ key }) => logged.has(dataSetOf(key)));
      for (const { events } of commits) {
        for (const event of events)
          if (event.type === "load") tallies.trust({ ...event, id: event.dataSet });
      }
      for (const { key, before, after } of changes) tallies.change(key, before, after);
      await images.put(changes.map(({ key, after }) => ({ key, value: after })));
    }
    tallies.check(
      state.dataSets.filter(({ id }) => logged.has(id)),
      "The log",
      "",
    );
    return { chain, loaded, changes: () => images.entries(), close: () => images.close() };
  } catch (error) {
    await images.close();
    if (!isStillOpenError(error, "RETIRED", "DAMAGED", "LIMIT_EXCEEDED")) throw error;
    return `backup ${parent.id} cannot be built on: ${error.message.replace(/\.$/, "")}`;
  }
}
