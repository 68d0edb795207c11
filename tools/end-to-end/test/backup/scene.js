import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { list, openRepository, restore } from "@stillopen/backup";
import { memory } from "@stillopen/driver-kit";
import { local } from "@stillopen/driver-local";
import { expect } from "vitest";
import { scratch } from "../../harness/scratch.js";
import { Model } from "./model.js";

export const PLAIN = { encryption: false };

/** A store with a few commits, and a repository that has no backup yet. */
export async function scene(optionsOf = () => ({})) {
  const path = scratch();
  const model = await Model.open(path("store"), optionsOf(path));
  await model.advance();
  const repository = await openRepository(local(path("repository")), PLAIN);

  /**
   * Restores, and holds the result against a model at the position that is expected. The target is
   * in memory, which spares many syncs, unless `to` names a folder.
   */
  async function expectRestore(
    position,
    options = {},
    { from = repository, like = model, to } = {},
  ) {
    const target = to ? local(path(to)) : memory();
    const result = await restore(from, target, { ...PLAIN, ...options });
    expect(result).toMatchObject({ outcome: "restored", position });
    await like.expectAt(target, position, PLAIN);
    return result;
  }

  /** The same, into a folder. Gives a model of the new store, which is open. */
  async function restoreAs(to, position, options = {}, like = model) {
    await expectRestore(position, options, { like, to });
    return like.branch(path(to), position);
  }

  /** The restorable ranges of the only timeline, as pairs of positions. */
  async function ranges(from = repository) {
    const { timelines } = await list(from);
    expect(timelines).toHaveLength(1);
    return timelines[0].ranges.map(({ from, to }) => [from.position, to.position]);
  }

  return { path, model, repository, expectRestore, restoreAs, ranges };
}

/** The error that a call must fail with. */
export async function failure(call, code) {
  const error = await call.then(
    (result) => expect.fail(`Expected ${code}, and got ${JSON.stringify(result)}`),
    (thrown) => thrown,
  );
  expect(error, error.stack).toMatchObject({ name: "StillOpenError", code });
  expect(error.hint).toBeTruthy();
  return error;
}

/** A live store or follower may remove a file while they are being listed. */
function sizesIn(folder) {
  return readdirSync(folder, { recursive: true }).flatMap((name) => {
    const stats = statSync(join(folder, name), { throwIfNoEntry: false });
    return stats?.isFile() ? [{ name, size: stats.size }] : [];
  });
}

export const filesIn = (folder) =>
  sizesIn(folder)
    .map(({ name }) => name)
    .sort();

export const bytesIn = (folder) => sizesIn(folder).reduce((sum, { size }) => sum + size, 0);

/** Each file's hash, by name. */
export function fingerprint(folder) {
  const hashOf = (name) => createHash("sha1").update(readFileSync(join(folder, name)));
  return Object.fromEntries(filesIn(folder).map((name) => [name, hashOf(name).digest("hex")]));
}

/** An `onProgress` that acts the first time that a step is reported. */
export function atStep(wanted, act) {
  let acted = false;
  return (progress) => {
    if (progress.step !== wanted || acted) return undefined;
    acted = true;
    return act(progress);
  };
}
