import { restore } from "@stillopen/backup";
import { compare } from "../check/compare.js";
import { count } from "../output/timeline.js";
import { driverOf, ifRemote, inside, openStoreAt } from "../setup/location.js";
import type { Stage } from "../stage.js";

/** Restores to a new store called `name`, as of a time or else the last commit. */
export async function restoreAndCompare(stage: Stage, name: string, time?: number): Promise<void> {
  const { places, passphrase, timeline, witness } = stage;
  const data = inside(places.restores, name);
  timeline.event("target", time === undefined ? "the last commit" : new Date(time).toISOString());

  await using repository = await stage.openRepository();
  const { position, commits, survivingCommits } = await restore(repository, await driverOf(data), {
    at: time,
    survivingLogs: await driverOf(places.logs),
    ...ifRemote(passphrase, data, places.logs),
    onProgress({ step, done, total }) {
      if (step === "load" && done === total) timeline.event("load", "the copy is loaded");
    },
  });
  const archived = `${count(commits - survivingCommits)} archived commits`;
  timeline.event("roll forward", `${archived}, ${count(survivingCommits)} from surviving logs`);

  await using store = await openStoreAt({ data, passphrase }, { readOnly: true });
  const { counts, landed } = await compare(store, witness, { time, position });
  for (const attempt of witness.unanswered) {
    const fate = landed.includes(attempt) ? "had committed, and is whole" : "left no trace";
    if (time === undefined) timeline.event("in flight", `move ${attempt.id} ${fate}`);
  }
  const records = Object.entries(counts).map(([dataSet, size]) => `${count(size)} ${dataSet}`);
  timeline.event("identical", `${records.join(" and ")}, at position ${position}`, "green");
}
