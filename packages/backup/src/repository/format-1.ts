import { parseLogName } from "./log-object.js";
import type { Removal, Stage } from "./removal-record.js";

// Format 1 had five kinds of marker in place of the removal record, each saying all in its name. They
// are read as removal records, and deleted as they would have been. Its other names are unchanged.

export const FORMAT_1_FOLDERS: Readonly<Record<Stage, readonly string[]>> = {
  proposed: ["tombstones/"],
  final: ["cuts/", "abandoned/"],
};

/** `<backup>-<time>`, then `-done` or `-<prune>`; or `<timeline>-<time>-<prune>-<last>`. */
const OF_PRUNE =
  /^(?:tombstones|abandoned)\/([0-9a-f]{16})-(\d+)(?:-(done|[0-9a-f]{16})(?:-(\d+))?)?$/;
const CUT = /^cuts\/([0-9a-f]{16})\/(\d{15})-(\d+)$/;
/** Follows the name of a log object, and so lies in the archive. */
const WITHDRAWN = ".withdrawn";

/** What a marker of this name says, if it opens. */
export function parseFormat1Marker(name: string): Removal | undefined {
  if (name.endsWith(WITHDRAWN)) {
    const object = parseLogName(name.slice(0, -WITHDRAWN.length));
    return object && { name, time: 0, of: "upload", objects: [object.name] };
  }
  const [, timeline, first, through] = CUT.exec(name) ?? [];
  if (timeline)
    return { name, time: 0, of: "log", timeline, first: Number(first), last: Number(through) };
  const [, id, time, tag, last] = OF_PRUNE.exec(name) ?? [];
  if (!id) return undefined;
  return last
    ? { name, time: Number(time), of: "log", timeline: id, first: 1, last: Number(last) }
    : { name, time: Number(time), of: "backup", id, finished: tag === "done" };
}
