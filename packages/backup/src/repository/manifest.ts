import {
  ancestrySchema,
  dataSetStateSchema,
  idSchema,
  matchSchema,
  naturalSchema,
  type Point,
  padded,
  pointSchema,
  positionSchema,
  type State,
  stateSchema,
} from "@stillopen/core/internal";
import { runSchema } from "@stillopen/objects/internal";
import * as v from "valibot";

/** Publishing this makes a backup exist. It is small, since every command reads them all. */
export const manifestSchema = v.object({
  id: idSchema,
  timeline: idSchema,
  /** The source's own id for its timeline. It differs after a forked copy has taken over. */
  source: idSchema,
  /** Tells apart sources that were backed up together. Descendants keep it. */
  member: v.string(),
  kind: v.string(),
  ancestry: ancestrySchema,
  /** Where the source kept its logs, if apart from its data. They may have later commits. */
  logsAt: v.optional(v.string()),
  /** The source has no log, so its backups are its only restore points. */
  noLog: v.optional(v.literal(true)),
  /** Rises with each change of the current timeline. */
  epoch: naturalSchema,
  /** The timelines that this one replaced as the current one, and how far each had come. */
  replaces: v.record(idSchema, naturalSchema),
  /** It replaced them with no take-over, as a restored source whose original was presumed to have stopped. */
  presumes: v.optional(v.literal(true)),
  mode: v.picklist(["fuzzy", "snapshot", "sharp"]),
  basis: v.picklist(["request", "head", "oldest-buffered", "closed"]),
  /** Shared by the backups of several sources at one common point. */
  group: v.optional(idSchema),
  /** The names of the group's sources. Without a receipt, it then counts only once the group has its record. */
  together: v.optional(v.array(v.string())),
  /** The source makes its commits of what it finds when it looks, as a folder does. */
  observed: v.optional(v.literal(true)),
  /** For such a source: the positions of others that its end goes with. */
  match: v.optional(matchSchema),
  /** Sentences on what it should have and lacks. */
  incomplete: v.optional(v.array(v.string())),
  /** For an increment: the backup that it lies over. */
  parent: v.optional(idSchema),
  /** For a backup of chosen data sets: their names. */
  chosen: v.optional(v.array(v.string())),
  /** For a folded chain: the id under which the source knows this backup. */
  takenAs: v.optional(idSchema),
  /** Interrupted backups whose parts it kept. */
  borrows: v.array(idSchema),
  recoveryTime: pointSchema,
  /** The first point that it restores to. */
  end: pointSchema,
  startedAt: naturalSchema,
  /** When `end` was seen to be the source's last commit. */
  endedAt: naturalSchema,
  /** Its receipt's name ends with `endedAt`, which dates it for someone who has no key. */
  datedReceipt: v.optional(v.literal(true)),
  /** At `end`. */
  dataSets: v.array(dataSetStateSchema),
  /** Set if its log does not join what was archived before: where that ended, or 0. */
  gapAfter: v.optional(naturalSchema),
  /** The log objects that it wrote, so that a lost one can be named. */
  log: v.array(v.string()),
  /** As stored. */
  copyBytes: naturalSchema,
  logBytes: naturalSchema,
});
export type Manifest = v.InferOutput<typeof manifestSchema>;

/**
 * Written before the copy starts. It says where forward recovery begins, and until the manifest is
 * published it tells prune what the backup relies on.
 */
export const controlSchema = v.object({
  state: stateSchema,
  timeline: idSchema,
  startedAt: naturalSchema,
  uses: v.array(idSchema),
  logAfter: naturalSchema,
});
export type Control = Omit<v.InferOutput<typeof controlSchema>, "state"> & {
  readonly state: State;
};

export const readSchema = v.object({ start: v.string(), watermark: naturalSchema });
/** From an address up to the next read's, a fuzzy copy shows the changes up to this watermark. */
export type Read = v.InferOutput<typeof readSchema>;

/** The copy itself. */
export const contentsSchema = v.object({
  /** No two have records of one data set. */
  runs: v.array(runSchema),
  reads: v.array(readSchema),
  /** Data sets that were loaded without logging after the Recovery Time, and copied whole. */
  late: v.array(positionSchema),
  /** The data sets at the Recovery Time, where they were counted only after the control record was written. */
  counted: v.optional(v.array(dataSetStateSchema)),
});

export const KEYS = "keys/";
export const MANIFESTS = "backups/";
/** A receipt follows each manifest, so that the loss of one does not pass for a killed backup. */
export const RECEIPTS = "published/";
export const COPIES = "copies/";

export const nameOf = {
  manifest: (timeline: string, recoveryTime: number, id: string): string =>
    `${MANIFESTS}${timeline}/${padded(recoveryTime)}-${id}`,
  receipt: ({ timeline, recoveryTime, end, id, endedAt, datedReceipt }: Manifest): string =>
    `${RECEIPTS}${timeline}/${padded(recoveryTime.position)}-${id}-${end.position}${datedReceipt ? `-${endedAt}` : ""}`,
  /** Says that the archive reached this point, so that the loss of its newest object shows. */
  logReceipt: (timeline: string, { position, time, stamp }: Point): string =>
    `${RECEIPTS}${timeline}/log-${padded(position)}-${time}-${stamp}`,
  /** Tells whoever ships, for one read, that another timeline has become the current one. */
  epoch: (epoch: number): string => `epochs/${padded(epoch)}`,
  control: (backup: string): string => `${COPIES}${backup}/control`,
  contents: (backup: string): string => `${COPIES}${backup}/contents`,
  part: (backup: string, index: number): string => `${COPIES}${backup}/part-${index}`,
  /** Shows prune that a long backup is still going. */
  signOfLife: (backup: string, time: number): string => `${COPIES}${backup}/alive-${time}`,
};

/** The backup whose folder an object is in. Undefined for a name that no backup would write. */
export function backupOfCopyObject(name: string): string | undefined {
  return /^copies\/([0-9a-f]{16})\/(control|contents|part-\d+|alive-\d+)$/.exec(name)?.[1];
}

export function manifestNameOf({ timeline, recoveryTime, id }: Manifest): string {
  return nameOf.manifest(timeline, recoveryTime.position, id);
}

export interface LogReceipt {
  readonly name: string;
  readonly timeline: string;
  readonly end: Point;
}

export function parseLogReceipt(name: string): LogReceipt | undefined {
  const [, timeline, position, time, stamp] =
    /^published\/([0-9a-f]{16})\/log-(\d{15})-(\d+)-([0-9a-f]{16})$/.exec(name) ?? [];
  if (!timeline || !stamp) return undefined;
  return { name, timeline, end: { position: Number(position), time: Number(time), stamp } };
}

/** What the name of a manifest, or of its receipt, says. */
export interface Publication {
  /** The manifest's. */
  readonly name: string;
  readonly receipt: string | undefined;
  readonly timeline: string;
  readonly id: string;
  /** Infinity if only the manifest could tell. */
  readonly end: number;
  /** When that was the source's last commit, if the receipt says. */
  readonly endedAt: number | undefined;
}

export function parsePublication(name: string): Publication | undefined {
  const [, timeline, from, id, end, endedAt] =
    /^\w+\/([0-9a-f]{16})\/(\d{15})-([0-9a-f]{16})(?:-(\d+)(?:-(\d{1,15}))?)?$/.exec(name) ?? [];
  if (!timeline || !id) return undefined;
  const receipt = end === undefined ? undefined : name;
  return {
    name: nameOf.manifest(timeline, Number(from), id),
    receipt,
    timeline,
    id,
    end: Number(end ?? Infinity),
    endedAt: endedAt === undefined ? undefined : Number(endedAt),
  };
}

/** The ids of the backups that have their receipts. */
export function confirmedIn(publications: readonly Publication[]): Set<string> {
  return new Set(publications.flatMap(({ id, receipt }) => (receipt ? [id] : [])));
}
