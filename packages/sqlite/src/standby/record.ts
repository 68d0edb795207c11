import { readFileSync, renameSync } from "node:fs";
import {
  type Ancestry,
  ancestrySchema,
  decodeJson,
  encodeJson,
  type Fork,
  idSchema,
  isStillOpenError,
  naturalSchema,
  xxh64,
} from "@stillopen/core/internal";
import {
  ifPresent,
  isSameEntry,
  syncFolderSync,
  withNewFile,
  writeAt,
} from "@stillopen/source-kit/files";
import * as v from "valibot";
import type { Layout } from "../layout.js";
import type { PageTerms } from "../state/page-terms.js";
import { shiftSchema } from "./shift.js";

const versionSchema = v.object({
  ancestry: ancestrySchema,
  /** Of its last commit. */
  time: naturalSchema,
  /** `signatureOf` its pages, and their digest, which needs no seed. */
  signature: v.string(),
  digest: naturalSchema,
  shift: shiftSchema,
});
/** A point that a refresh has brought the database to. */
export type Version = v.InferOutput<typeof versionSchema>;

const recordSchema = v.object({
  /** The database file's fingerprint. */
  file: v.string(),
  seed: idSchema,
  /** During a commit, the one before it and the one after. The pages tell which has come true. */
  versions: v.array(versionSchema),
});
/** Says where a refreshed database stands. Unlike the state file, it is small enough to write at each commit. */
export type StandbyRecord = v.InferOutput<typeof recordSchema>;

export function signatureOf(terms: PageTerms): string {
  return xxh64(terms.bytes).toString(16);
}

export function positionOf({ ancestors }: Ancestry): number {
  return (ancestors[0] as Fork).position;
}

/** Without a record that can be read, a database counts as having changes of its own. */
export function readRecord(layout: Layout): StandbyRecord | undefined {
  const bytes = ifPresent(() => readFileSync(layout.standby));
  try {
    return bytes && decodeJson(recordSchema, bytes, layout.standby);
  } catch (error) {
    if (isStillOpenError(error, "DAMAGED")) return undefined;
    throw error;
  }
}

export function writeRecord(layout: Layout, record: StandbyRecord): void {
  const draft = `${layout.standby}-draft`;
  withNewFile(draft, (fd) => writeAt(fd, 0, encodeJson(record)), { sync: true });
  renameSync(draft, layout.standby);
  syncFolderSync(layout.folder);
}

/** For a standby that was killed, and so has left no state file: how its own timeline starts. */
export function startAfterStandby(
  layout: Layout,
  file: string,
  terms: PageTerms,
): { ancestry: Ancestry; position: number; time: number } | undefined {
  const record = readRecord(layout);
  const same = record?.versions.findLast(({ digest }) => digest === terms.tally.digest);
  if (same)
    return { ancestry: same.ancestry, position: positionOf(same.ancestry), time: same.time };
  const [earlier] = record && isSameEntry(record.file, file) !== "no" ? record.versions : [];
  // The app has committed since. A position is left out, as for any gap.
  return (
    earlier && {
      ancestry: earlier.ancestry,
      position: positionOf(earlier.ancestry) + 2,
      time: Date.now(),
    }
  );
}
