import { backup, openRepository, restore } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { expect } from "vitest";
import { scratch } from "../../harness/scratch.js";
import { contentsOf, level, openLevel } from "./guide.js";

/** A closed LevelDB at "data", and a repository for it. */
export async function scene(path = scratch(), driver = local(path("backups"))) {
  const repository = await openRepository(driver, { encryption: false });
  let restores = 0;
  return {
    path,
    repository,
    /** An undefined value deletes. */
    async write(records, name = "data") {
      const db = await openLevel(path(name));
      await db.batch(
        Object.entries(records).map(([key, value]) => ({
          type: value ? "put" : "del",
          key,
          value,
        })),
      );
      await db.close();
    },
    backUp: async (options, name = "data") => backup(await level(path(name)), repository, options),
    restoreTo: async (name, options) => restore(repository, await level(path(name)), options),
    /** What a restore to a new path has. */
    async restored(options) {
      const to = path(`restored-${restores++}`);
      await restore(repository, await level(to), options);
      return contentsOf(to);
    },
  };
}

export const withCode = (code, message = /./) => ({
  code,
  message: expect.stringMatching(message),
});
