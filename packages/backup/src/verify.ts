import {
  checkOptions,
  damaged,
  endOf,
  follows,
  isStillOpenError,
  type LongCallOptions,
  type Point,
} from "@stillopen/core";
import { damagedObject, readAhead, streamRun, type Vault } from "@stillopen/objects";
import { CopyCheck } from "./backup/copy-check.js";
import { longCallEntries, type Report, reporterOf } from "./long-call.js";
import { holeError, readArchive } from "./repository/archive-reader.js";
import { batchesIn, type LogObject } from "./repository/log-object.js";
import { contentsSchema, controlSchema, type Manifest, nameOf } from "./repository/manifest.js";
import { checkRepository, type Repository } from "./repository/repository.js";
import type { Timeline } from "./repository/timeline.js";

export interface VerifyResult {
  readonly backups: number;
  readonly logObjects: number;
  readonly records: number;
  readonly commits: number;
  /** As stored. */
  readonly bytes: number;
}

const MAX_PROBLEMS_SHOWN = 20;

/**
 * Reads every byte of every backup and of the archived log, and checks each copy's counts and digests
 * against the commits. Throws `DAMAGED`, with all that it found in `details.problems`.
 */
export async function verify(
  repository: Repository,
  options: LongCallOptions = {},
): Promise<VerifyResult> {
  checkOptions("verify", longCallEntries, options);
  checkRepository(repository);
  const { vault, history } = await repository.require(options.signal);
  const { timelines, unreadable } = await history();
  const total = timelines
    .flatMap(({ backups }) => backups)
    .reduce((sum, each) => sum + each.copyBytes + each.logBytes, 0);
  const verifier = new Verifier(vault, reporterOf(options), total);
  for (const timeline of timelines) await verifier.check(timeline);

  const problems = [...unreadable.map(({ error }) => error.message), ...verifier.problems];
  if (problems.length === 0) return verifier.totals;
  const more =
    problems.length > MAX_PROBLEMS_SHOWN
      ? ` And ${problems.length - MAX_PROBLEMS_SHOWN} more.`
      : "";
  throw damaged(
    `The repository is damaged. ${problems.slice(0, MAX_PROBLEMS_SHOWN).join(" ")}${more}`,
    {
      hint: "Take a new backup now. A restore that needs none of these objects still works.",
      details: { problems },
    },
  );
}

class Verifier {
  readonly problems = new Set<string>();
  readonly totals = { backups: 0, logObjects: 0, records: 0, commits: 0, bytes: 0 };
  readonly #vault: Vault;
  readonly #report: Report;
  readonly #total: number;

  constructor(vault: Vault, report: Report, total: number) {
    this.#vault = vault;
    this.#report = report;
    this.#total = total;
  }

  async check(timeline: Timeline): Promise<void> {
    for (const backup of timeline.backups)
      await this.#noting(() => this.#checkBackup(timeline, backup));
    await this.#checkLog(timeline);
    for (const { name } of timeline.missing)
      this.problems.add(damagedObject(this.#vault.named(name), "is missing").message);
    for (const { from, to } of timeline.promisedRanges()) {
      const { reached } = timeline.cover(from.position, to.position);
      if (reached < to.position)
        this.problems.add(holeError(this.#vault, timeline, reached).message);
    }
  }

  async #checkBackup(timeline: Timeline, { id, end }: Manifest): Promise<void> {
    const vault = this.#vault;
    const control = await vault.requireJson(nameOf.control(id), controlSchema);
    const { run, reads } = await vault.requireJson(nameOf.contents(id), contentsSchema);
    const check = new CopyCheck(control, reads);
    let whole = true;
    // A damaged part ends a stream, so another starts after it.
    for (let next = 0; next < run.length; next++) {
      const streamed = await this.#noting(async () => {
        for await (const { part, entries } of streamRun(vault, run.slice(next))) {
          check.count(entries);
          this.totals.records += entries.length;
          await this.#read(part.size);
          next++;
        }
      });
      whole &&= streamed;
    }
    if (!whole) return;
    for await (const batch of readArchive(vault, timeline, control.point, end.position))
      check.roll(batch);
    check.finish(`Backup ${id}'s copy`, "Take a new backup.");
    this.totals.backups++;
  }

  /** Every object opens, and wherever one batch ends and another starts, they chain. */
  async #checkLog({ log, backups }: Timeline): Promise<void> {
    const vault = this.#vault;
    const ends = new Map([...log, ...backups].map(({ end }) => [end.position, end]));
    const start = async (object: LogObject) => ({
      object,
      download: await Promise.allSettled([vault.blocks(object.name)]),
    });
    for await (const {
      object,
      download: [download],
    } of readAhead(log, 4, start)) {
      await this.#noting(async () => {
        if (download.status === "rejected") throw download.reason;
        let point: Point | undefined = ends.get(object.first - 1);
        for (const batch of batchesIn(vault, object, download.value.blocks)) {
          if (point && !follows(batch, point)) {
            throw damagedObject(
              vault.named(object.name),
              `does not follow position ${point.position}`,
            );
          }
          point = endOf(batch);
          this.totals.commits += batch.commits.length;
        }
        this.totals.logObjects++;
        await this.#read(download.value.size);
      });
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

  /** False if the check found damage. Any other failure says nothing of the data, and ends the run. */
  async #noting(check: () => Promise<void>): Promise<boolean> {
    try {
      await check();
      return true;
    } catch (error) {
      if (!isStillOpenError(error, "DAMAGED")) throw error;
      this.problems.add(error.message);
      return false;
    }
  }
}
