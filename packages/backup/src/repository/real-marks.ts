import { readArchive } from "./archive-reader.js";
import type { History } from "./history.js";
import { type Mark, marksIn, readMarks } from "./marks.js";
import type { Access } from "./repository.js";
import type { Timeline } from "./timeline.js";

// The index of marks can have some that a forked copy made, at positions where this history has other commits.

/** The last mark of a name, up to a position. */
export async function lastMarkNamed(
  access: Access,
  timeline: Timeline,
  name: string,
  through: number,
): Promise<Mark | undefined> {
  for (const mark of (await readMarks(access.vault, timeline.id)).reverse())
    if (mark.name === name && mark.position <= through && (await isReal(access, timeline, mark)))
      return mark;
  return undefined;
}

/** A timeline's marks, apart from the index objects of a withdrawn upload's. It reads the log only where one may be. */
export async function sortOutMarks(
  access: Access,
  { leftovers }: History,
  timeline: Timeline,
): Promise<{ marks: Mark[]; withdrawn: string[] }> {
  const spans = leftovers.withdrawn.filter((each) => each.timeline === timeline.id);
  const marks = new Map<number, Mark>();
  const withdrawn: string[] = [];
  const indexed = await readMarks(access.vault, timeline.id);
  for (const [index, { object, ...mark }] of indexed.entries()) {
    const hasRival = [index - 1, index + 1].some((at) => indexed[at]?.position === mark.position);
    const isSuspect =
      hasRival ||
      spans.some(({ first, end }) => first <= mark.position && mark.position <= end.position);
    if (isSuspect && !(await isReal(access, timeline, mark))) withdrawn.push(object);
    else marks.set(mark.position, mark);
  }
  return { marks: [...marks.values()], withdrawn };
}

/** Also true where nothing can tell, since that position does not restore. */
async function isReal(
  access: Access,
  timeline: Timeline,
  { name, position, time }: Mark,
): Promise<boolean> {
  if (!timeline.hasLog(position - 1, position))
    return timeline.backups.every(({ end }) => end.position !== position || end.time === time);
  for await (const batch of readArchive(access, timeline, { position: position - 1 }, position))
    if (marksIn(batch).some((mark) => mark.position === position && mark.name === name))
      return true;
  return false;
}
