import { idSchema, naturalSchema, padded } from "@stillopen/core/internal";
import * as v from "valibot";
import { type Run, runSchema } from "../runs/run-format.js";
import type { Vault } from "../sealed/vault.js";

export const MAPS = "data/maps/";
export const RUNS = "data/runs/";
export const READERS = "data/readers/";
/** A run's name goes on with a tag and a part, and a pin's with a time and an id. */
const NUMBERED = /^[a-z]+\/[a-z]+\/(\d{15})(?:-[0-9a-f]{16}-\d+|-\d+-[0-9a-f]{16})?$/;

/** Storage as one batch left it. Creating the map with the next number is what applies a batch. */
const runMapSchema = v.object({
  revision: naturalSchema,
  watermark: naturalSchema,
  /** Base64. */
  note: v.string(),
  /** Newest first. */
  runs: v.array(runSchema),
  /** This map's random tag and time, then those of the maps before it. */
  recent: v.array(v.object({ tag: idSchema, time: naturalSchema })),
});
export type RunMap = Omit<v.InferOutput<typeof runMapSchema>, "runs"> & {
  readonly runs: readonly Run[];
};

export const EMPTY_MAP: RunMap = { revision: 0, watermark: 0, note: "", runs: [], recent: [] };

/** The number that an object is named by, or NaN for a stray one. */
export function numberIn(name: string): number {
  return Number(NUMBERED.exec(name)?.[1]);
}

/** With another number in it, a writer would try for a taken name for ever. */
function schemaAt(revision: number): v.GenericSchema<unknown, RunMap> {
  return v.object({ ...runMapSchema.entries, revision: v.literal(revision) });
}

export function readMap(vault: Vault, revision: number): Promise<RunMap | undefined> {
  return vault.readJson(MAPS + padded(revision), schemaAt(revision));
}

/** The highest map is never deleted, so one that vanishes after a listing has a successor. */
export async function readLatestMap(vault: Vault, known: RunMap): Promise<RunMap> {
  for (let tries = 1; ; tries++) {
    const revisions = (await vault.objects.list(MAPS)).map(({ name }) => numberIn(name));
    const revision = revisions.findLast(Number.isInteger) ?? 0;
    if (revision <= known.revision) return known;
    const name = MAPS + padded(revision);
    const map = await (tries < 5
      ? vault.readJson(name, schemaAt(revision))
      : vault.requireJson(name, schemaAt(revision)));
    if (map) return map;
  }
}
