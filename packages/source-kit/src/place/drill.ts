import { mkdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { DrillTarget } from "@stillopen/core";
import { randomId } from "@stillopen/objects";
import { BUILT_FILES } from "../built-files.js";
import { Subprocess } from "../subprocess.js";
import { failedCheck } from "./builder.js";
import { type Kind, Place } from "./place.js";

const HINT =
  "Check the database itself, since a new backup would be no better. Keep the older backups: an earlier one may be sound.";

/** Makes a restore's checks in a temporary folder. It holds the data unencrypted, so even a kill must not leave it. */
export function openDrill(engine: Kind, signal: AbortSignal | undefined): Promise<DrillTarget> {
  const folder = join(tmpdir(), `stillopen-drill-${randomId()}`);
  const place = new Place(engine, join(folder, "database"));
  const sweeper = new Subprocess(new URL("place/sweeper-main.js", BUILT_FILES), folder);
  return place.guarded(async () => {
    try {
      mkdirSync(folder, 0o700);
      const build = await engine.startBuild(place, place.path, signal);
      return {
        ...place.loaderOf(build),
        async check(state) {
          const problem = await place.guarded(() => build.check(state));
          if (problem !== undefined) throw failedCheck(state, problem, HINT);
        },
        close: () => place.guarded(() => build.discard()).finally(() => sweeper.stop()),
      };
    } catch (error) {
      await sweeper.stop();
      throw error;
    }
  });
}
