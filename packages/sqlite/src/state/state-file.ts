import { readFileSync, renameSync } from "node:fs";
import { dirname } from "node:path";
import { crc32 } from "node:zlib";
import {
  ancestrySchema,
  checkFormat,
  damaged,
  decodeJson,
  encodeJson,
  idSchema,
  isStillOpenError,
  naturalSchema,
  pointSchema,
} from "@stillopen/core/internal";
import { randomId } from "@stillopen/objects";
import {
  ifPresent,
  readAt,
  syncFolderSync,
  withFile,
  withNewFile,
  writeAt,
} from "@stillopen/source-kit/files";
import * as v from "valibot";
import { firstPageSchema } from "./first-page.js";
import { PageChanges } from "./page-changes.js";
import { PageTerms, TERM_BYTES } from "./page-terms.js";

const FORMAT = 2;
const AT = { checksum: 0, format: 4, revision: 8, jsonBytes: 16, json: 20 };

const identitySchema = v.object({
  timeline: idSchema,
  ancestry: ancestrySchema,
  /** The fingerprints of the database file and of the state folder. */
  file: v.string(),
  folder: v.string(),
});
export type Identity = v.InferOutput<typeof identitySchema>;

const headSchema = v.object({
  identity: identitySchema,
  point: pointSchema,
  cursor: v.string(),
  pageSize: naturalSchema,
});

/** What format 2 adds. */
const additionsSchema = v.object({
  lastPage: naturalSchema,
  seed: v.optional(idSchema),
  firstPage: v.optional(firstPageSchema),
  changesSince: naturalSchema,
  gaps: v.array(naturalSchema),
});

/** A database as it was at the start of the spool's last segment. */
export interface SavedState extends Omit<v.InferOutput<typeof headSchema>, "pageSize"> {
  readonly terms: PageTerms;
  readonly changes: PageChanges;
  /** The positions after which the last gaps were made. */
  readonly gaps: readonly number[];
  /** Set by `readState`. */
  readonly isFormat1?: boolean;
}

/** The state at a point before which nothing is known. */
export function stateFrom(start: Omit<SavedState, "changes" | "gaps">): SavedState {
  return { ...start, changes: new PageChanges(start.point.position), gaps: [] };
}

/** Replaces the file, whole and durably. Returns its revision. */
export function writeState(path: string, { terms, changes, ...head }: SavedState): string {
  const { pageSize, seed, lastPage, firstPage } = terms;
  const json = encodeJson({
    ...head,
    pageSize,
    seed,
    lastPage,
    firstPage,
    changesSince: changes.since,
  });
  const bytes = Buffer.concat([Buffer.alloc(AT.json), json, terms.bytes, changes.bytes]);
  const revision = randomId();
  bytes.writeUInt32BE(FORMAT, AT.format);
  bytes.write(revision, AT.revision, "hex");
  bytes.writeUInt32BE(json.length, AT.jsonBytes);
  bytes.writeUInt32BE(crc32(bytes.subarray(AT.format)), AT.checksum);
  withNewFile(`${path}-draft`, (fd) => writeAt(fd, 0, bytes), { sync: true });
  renameSync(`${path}-draft`, path);
  syncFolderSync(dirname(path));
  return revision;
}

export function readState(path: string): SavedState | undefined {
  const bytes = ifPresent(() => readFileSync(path));
  if (!bytes) return undefined;
  if (bytes.length < AT.json || crc32(bytes.subarray(AT.format)) !== bytes.readUInt32BE()) {
    throw damaged(`${path} is damaged. The database itself is not affected.`, {
      hint: `A backup or protect mends it, with a gap. If that fails too, remove ${dirname(path)}, then back up with takeOver (--take-over).`,
    });
  }
  const format = bytes.readUInt32BE(AT.format);
  checkFormat(path, format, FORMAT);
  const termsAt = AT.json + bytes.readUInt32BE(AT.jsonBytes);
  const json = bytes.subarray(AT.json, termsAt);
  const { pageSize, ...head } = decodeJson(headSchema, json, path);
  if (format < 2)
    return {
      ...stateFrom({
        ...head,
        terms: new PageTerms(pageSize, undefined, bytes.subarray(termsAt)),
      }),
      isFormat1: true,
    };

  const { seed, lastPage, firstPage, changesSince, gaps } = decodeJson(additionsSchema, json, path);
  const changesAt = termsAt + lastPage * TERM_BYTES;
  if (changesAt > bytes.length) throw damaged(`${path} is malformed.`);
  const terms = new PageTerms(pageSize, seed, bytes.subarray(termsAt, changesAt));
  terms.firstPage = firstPage;
  const changes = new PageChanges(changesSince, bytes.subarray(changesAt));
  return { ...head, terms, changes, gaps };
}

/** For a state that can be done without. */
export function readStateUnlessDamaged(path: string): SavedState | undefined {
  try {
    return readState(path);
  } catch (error) {
    if (isStillOpenError(error, "DAMAGED")) return undefined;
    throw error;
  }
}

/** Differs after every write. */
export function revisionOf(path: string): string | undefined {
  const read = (fd: number): Buffer => readAt(fd, AT.revision, AT.jsonBytes - AT.revision);
  return ifPresent(() => withFile(path, "r", read))?.toString("hex");
}
