import {
  ancestrySchema,
  dataSetStateSchema,
  idSchema,
  naturalSchema,
  pointSchema,
  stateSchema,
} from "@stillopen/core";
import { padded, runSchema } from "@stillopen/objects";
import * as v from "valibot";

/** Publishing this makes a backup exist. It is small, since every command reads them all. */
export const manifestSchema = v.object({
  id: idSchema,
  timeline: idSchema,
  /** The source's own id for its timeline. It differs after a forked copy has taken over. */
  source: idSchema,
  ancestry: ancestrySchema,
  /** Rises with each change of the current timeline. */
  epoch: naturalSchema,
  /** The timelines that this one replaced as the current one, and how far each had come. */
  replaces: v.record(idSchema, naturalSchema),
  mode: v.picklist(["fuzzy", "sharp"]),
  basis: v.picklist(["request", "oldest-buffered", "closed"]),
  recoveryTime: pointSchema,
  /** The first point that it restores to. */
  end: pointSchema,
  startedAt: naturalSchema,
  /** When `end` was seen to be the source's last commit. */
  endedAt: naturalSchema,
  /** At `end`. */
  dataSets: v.array(dataSetStateSchema),
  /** Whether its log joins what was archived before. If not, a gap is no damage. */
  continues: v.boolean(),
  /** The log objects that it wrote, so that their loss shows. */
  log: v.array(v.string()),
  /** As stored. */
  copyBytes: naturalSchema,
  logBytes: naturalSchema,
});
export type Manifest = v.InferOutput<typeof manifestSchema>;

/** Written before the copy starts: where forward recovery begins, and the catalog there. */
export const controlSchema = stateSchema;

/** The copy itself. */
export const contentsSchema = v.object({
  run: runSchema,
  /** From each address up to the next, the copy shows the changes up to this watermark. */
  reads: v.array(v.object({ start: v.string(), watermark: naturalSchema })),
});
export type Contents = v.InferOutput<typeof contentsSchema>;

export const KEYS = "keys/";
export const MANIFESTS = "backups/";

export const nameOf = {
  manifest: ({ timeline, end, id }: Manifest): string =>
    `${MANIFESTS}${timeline}/${padded(end.position)}-${id}`,
  control: (backup: string): string => `copies/${backup}/control`,
  contents: (backup: string): string => `copies/${backup}/contents`,
  part: (backup: string, index: number): string => `copies/${backup}/part-${index}`,
};

export interface ManifestName {
  readonly name: string;
  readonly timeline: string;
  readonly end: number;
  readonly id: string;
}

export function parseManifestName(name: string): ManifestName | undefined {
  const [, timeline, end, id] =
    /^backups\/([0-9a-f]{16})\/(\d{15})-([0-9a-f]{16})$/.exec(name) ?? [];
  return timeline && id ? { name, timeline, end: Number(end), id } : undefined;
}
