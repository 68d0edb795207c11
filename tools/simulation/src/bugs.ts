import type { Family, Medium } from "./layouts.js";
import type { Rewrite } from "./platform/rewrite.js";

export interface Bug extends Rewrite {
  /** Where the product guards against it twice, the changes that take the other guards away. */
  readonly also?: readonly Rewrite[];
  /** Which seeds look for it. The default is crowds. */
  readonly family?: Family;
  /** Seeds with their logs elsewhere cannot show it, and are passed over. */
  readonly logs?: Medium;
  /** It takes from dozens to thousands of seeds to show, so only the long suite looks for it. */
  readonly rare?: boolean;
}

/** Protocol bugs that the simulation has to catch. Each is planted as its module is loaded. */
export const BUGS: Readonly<Record<string, Bug>> = {
  "acknowledge-before-sync": {
    module: "store/log/hardener",
    find: /await this\.#round;/,
    replace: "this.#round.catch(() => {}); return;",
    logs: "disk",
  },
  "trust-unsynced-batches-of-others": {
    module: "store/log/hardener",
    find: "(batch) => !batch.own",
    replace: "() => false",
    logs: "disk",
  },
  "read-before-durable": {
    module: "store/api/runner",
    find: /await untilAborted\(engine\.harden\(attempt\.basis\), signal\);(?=\s+return)/,
    replace: "",
    rare: true,
    logs: "disk",
  },
  "write-back-before-durable": {
    module: "store/updater/write-back",
    find: "await log.harden(batch.reaches);",
    replace: "",
    logs: "disk",
    rare: true,
  },
  "skip-a-tie-up": {
    module: "core/log/tie-ups",
    find: "this.#tiedUp.clear();",
    replace: "",
  },
  "ignore-changed-records": {
    module: "store/updater/buffer",
    find: /recordChanged\(.*\{/,
    replace: "recordChanged(name, basis) { return false;",
  },
  "ignore-phantoms": {
    module: "store/updater/buffer",
    find: /rangeChanged\(.*\{/,
    replace: "rangeChanged(range, basis) { return false;",
  },
  "run-again-when-unsure": {
    module: "store/log/numbered-log",
    find: "throw commitUnknown(error);",
    replace: "return undefined;",
    rare: true,
    logs: "bucket",
  },
  "ignore-the-floor": {
    module: "objects/store/log-sink",
    find: "return this.#floor;",
    replace: "return 0;",
    logs: "bucket",
    rare: true,
  },
  "retire-pinned-log": {
    module: "store/updater/retirement",
    find: ", ...pins)",
    replace: ")",
  },
  "retire-under-a-backup": {
    module: "store/updater/retirement",
    find: 'role === "backup"',
    replace: "false",
    rare: true,
  },
  "copy-before-answers": {
    module: "core/data-set-manager",
    find: "participants.map(",
    replace: "[].map(",
  },
  "snapshot-keeps-last-image": {
    module: "backup/backup/sidefile",
    find: '"first"',
    replace: '"last"',
    rare: true,
  },
  "prune-a-parent": {
    module: "backup/upkeep/needs",
    find: "[backup.parent, ",
    replace: "[",
  },
  "backup-deletes": {
    module: "backup/repository/publish",
    find: "await confirmKey();",
    replace: 'await vault.objects.delete(["probe"]);',
  },
  "upload-in-the-clear": {
    module: "store/location/place",
    find: /this\.driver\.remote(?=\s+\?)/,
    replace: "false",
  },
  "keep-the-turn": {
    module: "store/updater/committer",
    find: "turn.end();",
    replace: "",
    logs: "disk",
  },
  "ignore-rivals-in-a-batch": {
    module: "store/updater/batch-builder",
    find: "this.#staged.has(name) || ",
    replace: "",
    rare: true,
  },
  "ignore-the-last-record-scanned": {
    module: "store/api/scan",
    find: "successorOf(key)",
    replace: "key",
    rare: true,
  },
  "undo-over-a-later-commit": {
    module: "store/api/reversals",
    find: "this.conflictCount > 0",
    replace: "false",
    rare: true,
  },
  "read-past-a-large-undo": {
    module: "store/updater/replica",
    find: "undo.over(below)",
    replace: "below",
    rare: true,
  },
  "read-through-a-clear": {
    module: "store/updater/replica",
    find: "this.buffer.changes.clearedThrough(this.head.position)",
    replace: "[]",
    rare: true,
  },
  "clear-what-was-there-before": {
    module: "store/updater/buffer",
    find: "[...names]",
    replace: "[]",
    rare: true,
  },
  "watch-before-durable": {
    module: "store/api/watch",
    find: "position > durable",
    replace: "false",
    logs: "disk",
    rare: true,
  },
  "keep-a-stale-view": {
    module: "store/log/segment-follower",
    find: "turn !== undefined && turn === this.#lastTurn",
    replace: "turn === this.#lastTurn",
    logs: "disk",
    rare: true,
  },
  "pass-over-an-event": {
    module: "store/updater/replica",
    find: "!batch.hasEvents",
    replace: "true",
    logs: "disk",
    rare: true,
  },
  "ship-past-a-failed-upload": {
    module: "backup/protect/shipper",
    find: "await writer.flush();",
    replace: "await writer.flush().catch(() => {});",
    rare: true,
  },
  "take-back-a-whole-term": {
    module: "backup/protect/shipper",
    find: "after: base.end.position",
    replace: "after: 0",
    family: "story",
  },
  "prune-all-but-one": {
    module: "backup/upkeep/policy",
    find: "policy.keepLast ?? 0",
    replace: "1",
    rare: true,
  },
  "restore-a-whole-batch": {
    module: "core/forward-recovery",
    find: "commit.position > through",
    replace: "false",
    rare: true,
  },
  "stop-short-of-the-time": {
    module: "backup/restore/by-time",
    find: "batch.time > time",
    replace: "batch.time >= time",
    rare: true,
  },
  "leave-a-copied-load-pending": {
    module: "backup/restore/execute",
    find: "images.supply(event, recovery)",
    replace: "false",
    rare: true,
  },
  "take-half-a-restore-for-a-store": {
    module: "store/backup/target",
    find: "(await headOf(storage)).note.length > 0",
    replace: "true",
    rare: true,
  },

  // These put back faults that a released version had.
  "wedge-the-backup": {
    module: "backup/backup/copying",
    find: /await isWhole\(.*\)\)(?=\) \?)/,
    replace: "true",
    also: [
      { module: "backup/backup/backup-run", find: "!this.#copying?.resumes", replace: "true" },
    ],
    family: "story",
  },
  "hijack-the-timeline": {
    module: "backup/restore/replace",
    find: "if (isOwn) {",
    replace: "if (isOwn || !absent) {",
    family: "story",
  },
  "prune-by-the-newcomers-rules": {
    module: "backup/upkeep/lineages",
    find: /return all\.filter\(.*/,
    replace: "return [staying.toSorted((a, b) => a.standing.epoch - b.standing.epoch)];",
    family: "story",
  },
  "age-by-a-clock-that-is-ahead": {
    module: "backup/upkeep/ages",
    find: /Math\.max\(recent, longestOf\(since\(this\.#now - ms\)\)\)/,
    replace: "0",
    family: "story",
  },
  "believe-a-clock-after-two-hours": {
    module: "backup/upkeep/ages",
    find: "longestOf(since(this.#now - ms))",
    replace: "0",
    family: "story",
  },
  "yield-to-a-copy": {
    module: "backup/protect/coverage",
    find: "history.passedOverAt(timeline)",
    replace: "undefined",
    family: "story",
  },
  "reuse-names-in-a-bucket": {
    module: "store/location/home",
    find: "isPlain ?",
    replace: "false ?",
    family: "story",
    rare: true,
  },
  "keep-a-wrong-time-for-good": {
    module: "core/commit",
    find: "previous - now > CLOCK_SKEW_MS",
    replace: "false",
    family: "story",
  },
  "answer-an-ambiguous-time": {
    module: "backup/restore/by-time",
    find: "chronology.stepAround(time)",
    replace: "undefined",
    family: "story",
  },
  "believe-any-marker": {
    module: "backup/repository/removals",
    find: "[...values.keys()]",
    replace: "[...values.keys(), ...failures.keys()]",
    family: "story",
  },

  // These undo the fixes of faults that the simulation found.
  "resume-a-later-backup": {
    module: "backup/backup/copying",
    find: "point.position > fresh.point.position",
    replace: "false",
    rare: true,
  },
  "take-pruned-log-for-damage": {
    module: "backup/backup/log-since",
    find: "archived.holes().length === 0",
    replace: "false",
    rare: true,
  },
  "let-pruned-backups-return": {
    module: "backup/upkeep/sweep",
    find: "!finished || mayComeBack || index < FINISHED_RECORDS",
    replace: "false",
    rare: true,
  },
  "stop-a-guard-for-good": {
    module: "store/log/hardener",
    find: "if (this.#hasOwn)",
    replace: "",
    logs: "disk",
    rare: true,
  },
};
