import {
  byteString,
  type ChangedRecord,
  type RecordReader,
  type RowChange,
} from "@stillopen/core/internal";
import { type Path, spelt } from "./paths.js";
import { decodeEntry, ENTRIES, parseAddress } from "./records.js";

/** For `log` and `diff`: files and links are rows of "files", and folders are rows of "folders". */
export const reader: RecordReader = { dataSets: [ENTRIES.name], rowOf };

function rowOf({ address, before, after }: ChangedRecord): RowChange | undefined {
  const { path } = parseAddress(address);
  const [old, now] = [before, after].map((value) => value && rowIn(path, value));
  const isFolder = [old, now].every((row) => !row || row.type === "folder");
  // A folder's time moves with each file that comes or goes in it.
  const onlyTimeDiffers =
    old && now && old.mode === now.mode && old.uid === now.uid && old.gid === now.gid;
  if (isFolder && onlyTimeDiffers) return undefined;
  return { table: isFolder ? "folders" : "files", key: spelt(path), before: old, after: now };
}

function rowIn(path: Path, value: Uint8Array) {
  const entry = decodeEntry(path, byteString(value));
  const { type, mode, uid, gid, modifiedAt } = entry;
  return {
    type,
    ...(entry.type === "file" && {
      size: entry.size,
      digest: Buffer.from(entry.digest, "latin1").toString("hex"),
    }),
    ...(entry.type === "link" && { target: entry.target.toString() }),
    mode: mode.toString(8),
    uid,
    gid,
    modified: new Date(Number(modifiedAt / 1000n)).toJSON(),
  };
}
