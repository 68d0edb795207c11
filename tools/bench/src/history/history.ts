import { rmSync } from "node:fs";
import { join } from "node:path";
import { backup, openRepository, restore } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { openStore } from "@stillopen/store";
import { alternate, type Bench, check, PASSPHRASE, type Row, type Suite } from "../bench.js";
import { run, STILLOPEN } from "../programs.js";
import { mebibytes, seconds } from "../table.js";
import { markOf, type Past, PastWriter, pointAt } from "./past.js";

const MOST_EXTRA = { seconds: 1, memory: 100 * 2 ** 20 };

interface Subject {
  readonly store: string;
  readonly repository: string;
  readonly past: Past | undefined;
  /** Format 1 has no bundles, so it is timed as on the first day after an upgrade. */
  readonly format: number;
}

/** Each command on a repository with two years of backups, against the same on a new one. */
export const history: Suite = (bench) => {
  const past = { ...bench.past, until: Date.now() - 60_000 };
  return compare(bench, { "two years": [past, 2], "two years in format 1": [past, 1] });
};

/** The same on one week of a source that has shipped a large object each second. */
export const busyWeek: Suite = (bench) => {
  const past = {
    backups: 28,
    marks: 28,
    logObjects: bench.past.logObjects * 6,
    until: Date.now() - 60_000,
  };
  return compare(bench, { "a busy week": [past, 2] });
};

async function compare(bench: Bench, pasts: Record<string, [Past, number]>): Promise<Row[]> {
  const subjects = new Map([["new", await build(bench, "new", undefined, 2)]]);
  for (const [name, [past, format]] of Object.entries(pasts))
    subjects.set(name, await build(bench, name, past, format));
  const rows: Row[] = [];
  for (const [work, command] of Object.entries(COMMANDS)) {
    bench.say(work);
    const results = await alternate(bench, [...subjects.keys()], async (name) => {
      const subject = subjects.get(name) as Subject;
      if (subject.format === 1)
        rmSync(join(subject.repository, "bundles"), { recursive: true, force: true });
      const [args, expected] = command(subject, join(bench.folder("restored"), "store"));
      const env = { STILLOPEN_PASSPHRASE: PASSPHRASE };
      const stopAt = args[0] === "protect" ? expected : undefined;
      const { seconds, memory, output } = await run(
        process.execPath,
        [STILLOPEN, ...args, "--json"],
        env,
        stopAt,
      );
      check(
        stopAt !== undefined || expected.test(output),
        `${work} on ${name} gave ${output.slice(0, 500)}`,
      );
      return { seconds, memory };
    });
    const fresh = results.new as typeof MOST_EXTRA;
    for (const name of Object.keys(pasts)) {
      const old = results[name] as typeof MOST_EXTRA;
      const met =
        old.seconds - fresh.seconds <= MOST_EXTRA.seconds &&
        old.memory - fresh.memory <= MOST_EXTRA.memory;
      rows.push({
        work: `${work}, on ${name}`,
        ours: `${seconds(old.seconds)}, ${mebibytes(old.memory)}`,
        peer: `a new repository ${seconds(fresh.seconds)}, ${mebibytes(fresh.memory)}`,
        target: { text: "1 s and 100 MiB more", met },
      });
    }
  }
  return rows;
}

const positionIs = (position: number): RegExp => new RegExp(`"position": ?${position}\\b`);
const RESTORED = /"outcome": ?"restored"/;

/** The arguments, and what the output has to show. */
const COMMANDS: Record<string, (subject: Subject, target: string) => [string[], RegExp]> = {
  list: ({ repository }) => [["list", repository], /"problems": ?\[\]/],
  "status --repository": ({ store, repository }) => [
    ["status", store, "--repository", repository],
    /"healthy": ?true/,
  ],
  restore: ({ repository }, target) => [["restore", repository, target], RESTORED],
  "restore --at"({ repository, past }, target) {
    if (!past) return [["restore", repository, target], RESTORED];
    const { position, time } = pointAt(past, Math.round(past.logObjects * 0.51));
    return [
      ["restore", repository, target, "--at", new Date(time).toISOString()],
      positionIs(position),
    ];
  },
  "restore --mark"({ repository, past }, target) {
    if (!past) return [["restore", repository, target], RESTORED];
    const { position, name } = markOf(past, Math.round(past.marks * 0.51));
    return [["restore", repository, target, "--mark", name], positionIs(position)];
  },
  "backup --incremental": ({ store, repository }) => [
    ["backup", store, repository, "--incremental"],
    /"parent": ?"/,
  ],
  "prune, with nothing to remove": ({ repository }) => [
    ["prune", repository, "--keep-within", "1000d"],
    /"removed": ?\[\]/,
  ],
  // The log here is far smaller than any that compaction would have left as it is.
  "protect, until it is ready": ({ store, repository }) => [
    ["protect", store, repository, "--compact-every", "never", "--drill-every", "never"],
    /"ready"/,
  ],
};

/** A real store and its real backup, at the end of a past that is made up. */
async function build(
  bench: Bench,
  name: string,
  past: Past | undefined,
  format: number,
): Promise<Subject> {
  bench.say(`Building ${name}`);
  const folder = bench.folder(name.replaceAll(" ", "-"));
  const [store, repository, seed] = ["store", "repository", "seed"].map((each) =>
    join(folder, each),
  ) as [string, string, string];
  const open = (path: string) => openRepository(local(path), { passphrase: PASSPHRASE });
  if (past) {
    // Restoring one backup is the quick way to a store that is at a high position.
    await (await PastWriter.open(seed, format, "0".repeat(16), past)).writeBackup(
      past.logObjects,
      undefined,
      0,
    );
    await restore(await open(seed), local(store));
  }
  const opened = await openStore(local(store));
  await (await opened.dataSet("notes")).put("key", "value");
  const writer = past && (await PastWriter.open(repository, format, opened.timeline, past));
  await backup(opened, await open(repository));
  await writer?.writeAll();
  // As any backup of that past would have, this one writes the bundles.
  await backup(opened, await open(repository));
  await opened.close();
  return { store, repository, past, format };
}
