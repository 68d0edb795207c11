import {
  checkOptions,
  damaged,
  endOf,
  follows,
  isStillOpenError,
  type LongCallOptions,
  longCallEntries,
  type Point,
} from "@stillopen/core/internal";
import { damagedObject, type Run, readAhead, readBlocks } from "@stillopen/objects/internal";
import { CopyCheck } from "../backup/copy-check.js";
import { forEachSource, throwIfAnyFailed } from "../each-source.js";
import { type Report, reporterOf } from "../long-call.js";
import type { OptionsOf } from "../options/option.js";
import { verifyEntries } from "../options/upkeep.js";
import { holeError, readArchive } from "../repository/archive-reader.js";
import { batchesIn } from "../repository/log-batches.js";
import type { LogObject } from "../repository/log-object.js";
import type { Manifest } from "../repository/manifest.js";
import { readMarks } from "../repository/marks.js";
import { wasPruned } from "../repository/overtaken.js";
import { type ArchivedPieces, archivedPiecesIn } from "../repository/pieces.js";
import { type Access, checkRepository, type Repository } from "../repository/repository.js";
import { nameOfAccess, requireSources, unrecordedSources } from "../repository/sources.js";
import { chainOf, StoredCopy } from "../repository/stored-copy.js";
import type { Timeline } from "../repository/timeline.js";
import { noBackup } from "../restore/choose.js";
import { type DrillResult, drillTimeline } from "./drill.js";
import { PatchCheck } from "./patch-check.js";

export interface VerifyOptions extends OptionsOf<typeof verifyEntries>, LongCallOptions {}

export interface VerifyResult {
  readonly backups: number;
  readonly logObjects: number;
  readonly records: number;
  readonly commits: number;
  /** As stored. */
  readonly bytes: number;
  readonly drills: readonly DrillResult[];
}

const MAX_PROBLEMS_SHOWN = 20;

/**
 * Reads every byte of every backup and of the archived log, and checks each copy's counts and digests
 * against the commits. Throws `DAMAGED`, with all that it found in `details.problems`.
 */
export async function verify(
  repository: Repository,
  options: VerifyOptions = {},
): Promise<VerifyResult> {
  checkOptions("verify", { ...verifyEntries, ...longCallEntries }, options);
  checkRepository(repository);
  return repository.explaining(options.signal, () => verifyAll(repository, options));
}

async function verifyAll(repository: Repository, options: VerifyOptions): Promise<VerifyResult> {
  const sources = await requireSources(repository, options);
  const isOfAll = !repository.placement && options.source === undefined;
  const unrecorded = isOfAll
    ? await unrecordedSources(await repository.require(options.signal))
    : [];
  // Each has all the workers, and progress is of one at a time.
  const outcomes = await forEachSource(
    [...sources, ...unrecorded],
    1,
    nameOfAccess,
    async (access) => {
      const result = await verifySource(access, options);
      if (!unrecorded.includes(access)) return result;
      const problem = `The record that names source ${JSON.stringify(nameOfAccess(access))} is missing or damaged.`;
      throw damaged(`The repository is damaged. ${problem}`, {
        hint: "Its next backup writes it again. Until then only --source and restore --all find it.",
        details: { problems: [problem] },
      });
    },
  );
  throwIfAnyFailed(outcomes);
  const results = outcomes.results.flatMap((each) => each ?? []);
  if (results.length === 0) throw noBackup(repository.location);
  return results.reduce((a, b) => ({
    backups: a.backups + b.backups,
    logObjects: a.logObjects + b.logObjects,
    records: a.records + b.records,
    commits: a.commits + b.commits,
    bytes: a.bytes + b.bytes,
    drills: [...a.drills, ...b.drills],
  }));
}

/** Undefined if its first backup has not finished. */
async function verifySource(
  access: Access,
  options: VerifyOptions,
): Promise<VerifyResult | undefined> {
  const report = reporterOf(options);
  const history = await access.history({ sizes: true, afresh: true });
  const total = [
    ...history.backups.map(({ copyBytes }) => copyBytes),
    ...history.listedLog.map(({ size }) => size),
  ];
  const verifier = new Verifier(
    access,
    report,
    total.reduce((sum, bytes) => sum + bytes, 0),
  );
  for (const timeline of history.timelines) await verifier.check(timeline);

  // What prune or compaction removed while this ran is no damage.
  const now = verifier.problems.length > 0 ? await access.history({ afresh: true }) : history;
  const parts = new Set([
    ...now.backups.map(({ id }) => id),
    ...now.timelines.flatMap(({ id, log }) => [id, ...log.map(({ name }) => name)]),
  ]);
  const found = verifier.problems.flatMap(({ part, message }) =>
    parts.has(part) ? [message] : [],
  );
  const holes = now.timelines.flatMap((timeline) =>
    timeline.holes().map((hole) => holeError(access.vault, timeline, hole)),
  );
  const problems = [
    ...new Set([...now.problemsOf(access.vault), ...found, ...holes.map(({ message }) => message)]),
  ];
  if (problems.length > 0) {
    const more =
      problems.length > MAX_PROBLEMS_SHOWN
        ? ` And ${problems.length - MAX_PROBLEMS_SHOWN} more.`
        : "";
    throw damaged(
      `The repository is damaged. ${problems.slice(0, MAX_PROBLEMS_SHOWN).join(" ")}${more}`,
      {
        hint: "Take a new full backup now. A restore that needs none of these objects still works.",
        details: { problems },
      },
    );
  }
  if (now.timelines.length === 0) return undefined;
  const drills: DrillResult[] = [];
  for (const timeline of options.drill ? now.current : [])
    drills.push(await drillTimeline(access, timeline, report, options.signal));
  return { ...verifier.totals, drills };
}

class Verifier {
  /** `part` is the id of the backup or timeline, or the name of the log object. */
  readonly problems: { part: string; message: string }[] = [];
  readonly totals = { backups: 0, logObjects: 0, records: 0, commits: 0, bytes: 0 };
  readonly #access: Access;
  readonly #report: Report;
  readonly #total: number;

  constructor(access: Access, report: Report, total: number) {
    this.#access = access;
    this.#report = report;
    this.#total = total;
  }

  async check(timeline: Timeline): Promise<void> {
    const known = this.problems.length;
    const parents = new Set(timeline.backups.map(({ parent }) => parent));
    for (const backup of timeline.backups)
      await this.#noting(backup.id, () =>
        this.#checkBackup(timeline, backup, parents.has(backup.id)),
      );
    const patches = new PatchCheck(this.#access, timeline);
    await this.#checkLog(timeline, patches);
    // Where something else is damaged, this would only tell of that again.
    for (const { backup, through } of this.problems.length === known ? patches.stretches : [])
      await this.#noting(backup.id, () => patches.check(backup, through).catch(unlessPruned));
    await this.#noting(
      timeline.id,
      async () => void (await readMarks(this.#access.vault, timeline.id, true)),
    );
  }

  async #checkBackup(timeline: Timeline, backup: Manifest, isParent: boolean): Promise<void> {
    const { vault } = this.#access;
    const own = await StoredCopy.open(vault, [backup]);
    const check = new CopyCheck(own.state, backup.chosen);
    for (const read of own.reads) check.noteRead(read);
    let whole = true;
    for (const run of own.runs) whole = (await this.#checkRun(backup, run, check)) && whole;
    if (!whole) return;
    if (backup.parent) {
      // An increment has no tally by itself. Merging a chain for each link would read its base each time.
      const chain = chainOf(timeline, backup);
      if (isParent) return void this.totals.backups++;
      const merged = await StoredCopy.open(vault, chain);
      for await (const { tallies } of merged.blocks(merged.idsOf())) check.tallies.add(tallies);
    }
    for await (const batch of readArchive(
      this.#access,
      timeline,
      own.state.point,
      backup.end.position,
    ))
      await check.roll(batch);
    check.finish(`Backup ${backup.id}'s copy`, "Take a new backup.");
    this.totals.backups++;
  }

  /** A damaged part ends a stream, so another starts after it. */
  async #checkRun(backup: Manifest, run: Run, check: CopyCheck): Promise<boolean> {
    let whole = true;
    for (let next = 0; next < run.length; next++) {
      const streamed = await this.#noting(backup.id, async () => {
        for await (const { part, entries, tallies } of readBlocks(
          this.#access.vault,
          run.slice(next),
        )) {
          if (!backup.parent) check.tallies.add(tallies);
          this.totals.records += entries;
          await this.#read(part?.size ?? 0);
          next++;
        }
      });
      whole &&= streamed;
    }
    return whole;
  }

  /** Every object opens, and wherever one batch ends and another starts, they chain. */
  async #checkLog(timeline: Timeline, patches: PatchCheck): Promise<void> {
    const { log, backups } = timeline;
    const { vault } = this.#access;
    const ends = new Map([...log, ...backups].map(({ end }) => [end.position, end]));
    const start = async (object: LogObject) => ({
      object,
      settled: await Promise.allSettled([vault.blocks(object.name)]),
    });
    for await (const { object, settled } of readAhead(log, 4, start)) {
      await this.#noting(object.name, async () => {
        const [download] = settled;
        if (download.status === "rejected") throw download.reason;
        let point: Point | undefined = ends.get(object.first - 1);
        for (const batch of batchesIn(this.#access, object, download.value.blocks)) {
          if (point && !follows(batch, point)) {
            throw damagedObject(
              vault.named(object.name),
              `does not follow position ${point.position}`,
            );
          }
          point = endOf(batch);
          this.totals.commits += batch.commits.length;
          for (const { changes } of batch.commits) patches.note(changes);
          for (const pieces of archivedPiecesIn(batch))
            if (!timeline.isCut(pieces.position, pieces.position))
              await this.#checkPieces(pieces, patches);
        }
        this.totals.logObjects++;
        await this.#read(download.value.size);
      });
    }
  }

  async #checkPieces(pieces: ArchivedPieces, patches: PatchCheck): Promise<void> {
    let told = 0;
    try {
      for await (const changes of pieces.read()) {
        patches.note(changes);
        await this.#read(pieces.bytesRead - told);
        told = pieces.bytesRead;
      }
    } catch (error) {
      // Its log object can outlast a cut.
      unlessPruned(error);
    }
  }

  #read(bytes: number): Promise<void> {
    this.totals.bytes += bytes;
    const done = this.totals.bytes;
    return this.#report({
      step: "verify",
      done,
      total: Math.max(this.#total, done),
      unit: "bytes",
      bytes: done,
    });
  }

  /** False if the check did not pass. A failure to read says nothing of the data, and ends the run. */
  async #noting(part: string, check: () => Promise<void>): Promise<boolean> {
    try {
      await check();
      return true;
    } catch (error) {
      if (!isStillOpenError(error, "DAMAGED", "RETIRED")) throw error;
      this.problems.push({ part, message: error.message });
      return false;
    }
  }
}

function unlessPruned(error: unknown): void {
  if (!wasPruned(error)) throw error;
}
