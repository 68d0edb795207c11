import {
  type Batch,
  byteString,
  type Commit,
  dataSetOf,
  type Image,
  isStillOpenError,
  type StorageWrite,
  Tallies,
  talliedAs,
  termOf,
} from "@stillopen/core/internal";
import { ScratchTarget } from "@stillopen/objects/internal";
import type { Report } from "../long-call.js";
import type { Manifest } from "../repository/manifest.js";
import type { Access } from "../repository/repository.js";
import { chainOf, StoredCopy } from "../repository/stored-copy.js";
import type { Plan } from "./plan.js";
import { logOf } from "./planned-log.js";

const CHANGES_AT_A_TIME = 65_536;

/** A commit, or a part of a large one, with terms in place of its images. */
interface Outline extends Pick<Commit, "position" | "events"> {
  readonly changes: readonly { key: Uint8Array; before: Term; after: Term }[];
  readonly endsCommit: boolean;
}
type Term = number | undefined;

/**
 * The first position at which a plan's history contradicts itself: a commit whose before image is not
 * what the record then was, as when the source had lost that record. No later position restores.
 *
 * This reads the copy and the log once more, so it is for a restore that has failed its check. It
 * starts at the chain's full backup, because an increment takes a contradiction over from the log.
 */
export async function findContradiction(
  access: Access,
  plan: Plan,
  report: Report,
): Promise<number | undefined> {
  const { timeline, position } = plan;
  let checked = -1;
  for (const backup of chainOf(timeline, plan.backup).toReversed()) {
    // A later link is needed only where the log does not reach it.
    if (backup.end.position <= checked) continue;
    const archived = Math.min(position, timeline.head);
    const { reached } = timeline.cover(backup.recoveryTime.position, archived);
    const part =
      reached >= archived
        ? { ...plan, backup }
        : { ...plan, backup, position: reached, surviving: undefined };
    const found = await new Replay(backup).run(access, part, report);
    if (found !== undefined) return found;
    checked = part.position;
  }
  return undefined;
}

/** Follows one backup's records through the log. It keeps only each record's term. */
class Replay {
  readonly #backup: Manifest;
  readonly #terms = new ScratchTarget();
  readonly #tallies = new Tallies();
  /** Of the data sets whose every record is known. Unlogged loads are not among them. */
  #ids = new Set<number>();

  constructor(backup: Manifest) {
    this.#backup = backup;
  }

  async run(access: Access, plan: Plan, report: Report): Promise<number | undefined> {
    const { end, recoveryTime } = this.#backup;
    try {
      await this.#load(access, plan, report);
      if (end.position === recoveryTime.position && !this.#isWhole()) return end.position;
      let [commits, changes]: [Outline[], number] = [[], 0];
      for await (const outlines of outlinesOf(
        logOf(access, plan),
        recoveryTime.position,
        plan.position,
      )) {
        for (const outline of outlines) {
          commits.push(outline);
          changes += 1 + outline.changes.length;
        }
        if (changes < CHANGES_AT_A_TIME) continue;
        const found = await this.#follow(commits, plan.names);
        if (found !== undefined) return found;
        [commits, changes] = [[], 0];
        await report({ step: "check" });
      }
      return await this.#follow(commits, plan.names);
    } finally {
      await this.#terms.map.close();
    }
  }

  async #load(access: Access, { timeline, names }: Plan, report: Report): Promise<void> {
    const copy = await StoredCopy.open(access.vault, chainOf(timeline, this.#backup));
    this.#ids = copy.idsOf(names);
    for await (const records of copy.records(this.#ids)) {
      this.#tallies.count(records);
      await this.#terms.write(records.map(({ key, value }) => writeOf(key, termIn(key, value))));
      await report({ step: "check" });
    }
  }

  async #follow(commits: readonly Outline[], names: Plan["names"]): Promise<number | undefined> {
    const keys = new Map(
      commits.flatMap(({ changes }) => changes.map(({ key }) => [byteString(key), key] as const)),
    );
    const sorted = [...keys].sort(([a], [b]) => (a < b ? -1 : 1));
    const stored = await this.#terms.read(sorted.map(([, key]) => key));
    const terms = new Map(sorted.map(([name], index) => [name, termStoredAs(stored[index])]));
    const { end } = this.#backup;
    for (const { position, events, changes, endsCommit } of commits) {
      for (const event of events) {
        if (event.type === "create" && names?.includes(event.name) !== false)
          this.#ids.add(event.dataSet);
      }
      for (const { key, before, after } of changes) {
        if (!this.#ids.has(dataSetOf(key))) continue;
        const name = byteString(key);
        // Up to its end, a fuzzy copy can be ahead of the log.
        if (position > end.position && terms.get(name) !== before) return position;
        this.#tallies.change(key, terms.get(name), after);
        terms.set(name, after);
      }
      if (endsCommit && position === end.position && !this.#isWhole()) return position;
    }
    await this.#terms.write(sorted.map(([name, key]) => writeOf(key, terms.get(name))));
    return undefined;
  }

  /** At the backup's end. */
  #isWhole(): boolean {
    const dataSets = this.#backup.dataSets.filter(({ id }) => this.#ids.has(id));
    try {
      this.#tallies.check(dataSets, "The copy", "");
      return true;
    } catch (error) {
      if (isStillOpenError(error, "DAMAGED")) return false;
      throw error;
    }
  }
}

async function* outlinesOf(
  log: AsyncIterable<Batch>,
  after: number,
  through: number,
): AsyncGenerator<Outline[]> {
  for await (const { commits } of log) {
    let outlines: Outline[] = [];
    for (const commit of commits) {
      if (commit.position <= after || commit.position > through) continue;
      for await (const changes of commit.pieces?.read() ?? []) {
        yield [...outlines, outlineOf({ ...commit, changes }, false)];
        outlines = [];
      }
      outlines.push(outlineOf(commit, true));
    }
    yield outlines;
  }
}

/** So that many commits can wait in memory, whatever the size of their values. */
function outlineOf({ position, events, changes }: Commit, endsCommit: boolean): Outline {
  return {
    position,
    events,
    endsCommit,
    changes: changes.map(({ key, before, after }) => ({
      key: Buffer.from(key),
      before: termIn(key, before),
      after: termIn(key, talliedAs(after)),
    })),
  };
}

function termIn(key: Uint8Array, image: Image): number | undefined {
  return image === undefined ? undefined : termOf(key, image);
}

function writeOf(key: Uint8Array, term: number | undefined): StorageWrite {
  return { key, value: term === undefined ? undefined : Buffer.from(String(term)) };
}

function termStoredAs(value: Uint8Array | undefined): number | undefined {
  return value && Number(byteString(value));
}
