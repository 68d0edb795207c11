import type { Match, Observer, Participant, State } from "@stillopen/core";
import { randomId } from "@stillopen/objects";
import type { Access } from "../repository/repository.js";
import type { CheckedCapture } from "../sources/checked-capture.js";
import { observe } from "../sources/observe.js";
import type { OpenSource } from "../sources/open-source.js";
import { askParticipants, BackupRun, type Published } from "./backup-run.js";
import { commonPoint } from "./common-point.js";
import { publishAll } from "./group.js";
import type { RunSettings } from "./settings.js";
import { StartOver } from "./start-over.js";

/** How often a backup tries for a moment at which it has every file that the databases can refer to. */
const MATCHING_TRIES = 20;

/** One source's share of a backup. */
export interface Part {
  readonly session: OpenSource;
  readonly settings: RunSettings;
  /** Whether it need not be at one instant with the other databases. */
  readonly hasOwnPoint: boolean;
  /** Creates the repository if need be. */
  access(): Promise<Access>;
}

/**
 * Backs up one source, or several as a group. Folders are copied first, since that takes long and nothing can
 * hold them still. The databases' point is then taken between two quick looks at the folders.
 */
export async function takeTogether(
  parts: readonly Part[],
  participants: readonly Participant[],
): Promise<Published[]> {
  const folders = parts
    .filter(({ session }) => session.observer)
    .sort((a, b) => (a.session.timeline < b.session.timeline ? -1 : 1));
  const databases = parts.filter((part) => !folders.includes(part));
  const [captures, runs] = [new Map<Part, CheckedCapture>(), new Map<Part, BackupRun>()];

  /** If the copy or `finish` cannot go on from an earlier backup, both are done again, building on nothing. */
  async function copy<T>(part: Part, finish: (run: BackupRun) => Promise<T>): Promise<T> {
    const attempt = async (settings: RunSettings): Promise<T> => {
      const run = new BackupRun(
        part.session,
        captures.get(part) as CheckedCapture,
        await part.access(),
        settings,
      );
      runs.get(part)?.close();
      runs.set(part, run);
      await run.copy();
      return finish(run);
    };
    return attempt(part.settings).catch((error) => {
      if (!(error instanceof StartOver)) throw error;
      // By a later start, prune knows that the first try has been overtaken.
      const startedAt = part.settings.startedAt + 1;
      return attempt({ ...part.settings, id: randomId(), startedAt, startedOver: error });
    });
  }

  async function captureDatabases(): Promise<Match> {
    const { session, settings } = databases[0] as Part;
    // What an outside participant writes back after time zero would not be in a snapshot.
    if (settings.mode === "snapshot")
      await askParticipants(participants, await session.head(), settings);
    const sessions = databases.flatMap((each) => (each.hasOwnPoint ? [] : [each.session]));
    const points = sessions.length > 1 ? await commonPoint(sessions, settings.signal) : [];
    const positions = databases.map(async (part) => {
      const capture = await captureOf(part, points[sessions.indexOf(part.session)]);
      captures.set(part, capture);
      return [part.session.timeline, capture.state.point.position] as const;
    });
    return Object.fromEntries(await Promise.all(positions));
  }

  try {
    for (const part of folders) {
      captures.set(part, await captureOf(part));
      await copy(part, async () => {});
    }
    const observers = folders.map(({ session }) => session.observer as Observer);
    const hasDatabases = databases.length > 0;
    const seen = await observe(
      observers,
      hasDatabases ? captureDatabases : undefined,
      MATCHING_TRIES,
    );
    for (const part of databases) {
      if (parts.length === 1)
        return [await copy(part, (run) => run.archive().then(() => run.publish()))];
      await copy(part, (run) => run.archive());
    }
    for (const [index, part] of folders.entries())
      await runs.get(part)?.archive(seen[index], hasDatabases);
    return await publishAll(
      parts.map((part) => runs.get(part) as BackupRun),
      parts[0]?.settings.group,
    );
  } finally {
    for (const run of runs.values()) run.close();
  }
}

function captureOf({ session, settings }: Part, prepared?: State): Promise<CheckedCapture> {
  const { id, mode, incremental, signal } = settings;
  return session.capture({
    backup: id,
    // An increment's Recovery Time has to be past its parent's end, which a request makes sure of.
    mode: incremental && mode === "fuzzy" ? "snapshot" : mode,
    rewindsOnlyChanges: mode === "fuzzy",
    prepared: prepared ?? settings.kept,
    signal,
  });
}
