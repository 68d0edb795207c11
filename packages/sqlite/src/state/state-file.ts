import { fsyncSync, readFileSync, renameSync } from "node:fs";
import { dirname } from "node:path";
import { crc32 } from "node:zlib";
import {
  ancestrySchema,
  checkFormat,
  damaged,
  decodeJson,
  encodeJson,
  idSchema,
  naturalSchema,
  pointSchema,
} from "@stillopen/core";
import { randomId } from "@stillopen/objects";
import * as v from "valibot";
import { ifPresent, readAt, syncPath, withFile, writeAt } from "../disk.js";
import { PageTerms } from "./page-terms.js";

const FORMAT = 1;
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

/** A database as it was at the start of the spool's last segment. */
export interface SavedState extends Omit<v.InferOutput<typeof headSchema>, "pageSize"> {
  readonly terms: PageTerms;
}

/** Replaces the file, whole and durably. Returns its revision. */
export function writeState(path: string, { terms, ...head }: SavedState): string {
  const json = encodeJson({ ...head, pageSize: terms.pageSize });
  const bytes = Buffer.concat([Buffer.alloc(AT.json), json, terms.bytes]);
  const revision = randomId();
  bytes.writeUInt32BE(FORMAT, AT.format);
  bytes.write(revision, AT.revision, "hex");
  bytes.writeUInt32BE(json.length, AT.jsonBytes);
  bytes.writeUInt32BE(crc32(bytes.subarray(AT.format)), AT.checksum);
  withFile(`${path}-draft`, "w", (fd) => {
    writeAt(fd, 0, bytes);
    fsyncSync(fd);
  });
  renameSync(`${path}-draft`, path);
  syncPath(dirname(path));
  return revision;
}

export function readState(path: string): SavedState | undefined {
  const bytes = ifPresent(() => readFileSync(path));
  if (!bytes) return undefined;
  if (bytes.length < AT.json || crc32(bytes.subarray(AT.format)) !== bytes.readUInt32BE()) {
    throw damaged(`${path} is damaged. The database itself is not affected.`, {
      hint: `Remove ${dirname(path)}, then back up with takeOver (--take-over).`,
    });
  }
  checkFormat(path, bytes.readUInt32BE(AT.format), FORMAT);
  const termsAt = AT.json + bytes.readUInt32BE(AT.jsonBytes);
  const { pageSize, ...head } = decodeJson(headSchema, bytes.subarray(AT.json, termsAt), path);
  return { ...head, terms: new PageTerms(pageSize, bytes.subarray(termsAt)) };
}

/** Differs after every write. */
export function revisionOf(path: string): string | undefined {
  const read = (fd: number): Buffer => readAt(fd, AT.revision, AT.jsonBytes - AT.revision);
  return ifPresent(() => withFile(path, "r", read))?.toString("hex");
}
