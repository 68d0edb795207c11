// Where the samples are made, and how they get from there to this version's folder.
import { cpSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { local } from "@stillopen/driver-local";
import { objectDriver } from "@stillopen/objects";
import { FORMAT_VERSION } from "@stillopen/objects/internal";
import { blocksOf, seal } from "../bad-bytes/sealing.js";
import { frozenPath } from "./record.js";

const WORK = realpathSync(mkdtempSync(join(tmpdir(), "stillopen-")));

export const at = (...parts) => join(WORK, ...parts);

/** A folder that behaves as a bucket, and whose location does not give its path away. */
export const bucket = (name) =>
  objectDriver(local(at(name)).objects, { location: `frozen://${name}` });

/** Copies a sample, or one folder of it, as it is now. */
export function copy(...path) {
  // These tell of the system that has the store open, and are made anew.
  const filter = (path) =>
    !/lock\.mdb$|pid-namespace|-stillopen\/log\/(turn|leases)|reserve$|-shm$/.test(path);
  cpSync(at(...path), frozenPath(FORMAT_VERSION, ...path), { recursive: true, filter });
}

export function freeze(name, record, part = "") {
  copy(name, part);
  const lines = record.map((line) => `${JSON.stringify(line)}\n`);
  writeFileSync(frozenPath(FORMAT_VERSION, `${name}.jsonl`), lines.join(""));
}

/** For an unencrypted object of JSON that has to name a path. */
export function hideWorkshop(sample, name) {
  const bytes = readFileSync(at(sample, name));
  const payload = Buffer.from(String(blocksOf(bytes)[0]).replaceAll(WORK, "/frozen"));
  writeFileSync(at(sample, name), seal(name, bytes, [{ codec: 0, payload }]).bytes);
}
