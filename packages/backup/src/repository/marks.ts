import { type Batch, naturalSchema, padded } from "@stillopen/core";
import { readAhead, type Vault } from "@stillopen/objects";
import * as v from "valibot";

export const MARKS = "marks/";

const markSchema = v.object({ name: v.string(), position: naturalSchema, time: naturalSchema });
export type Mark = v.InferOutput<typeof markSchema>;

export function marksIn({ commits, time }: Batch): Mark[] {
  return commits.flatMap(({ position, events }) =>
    events.flatMap((event) =>
      event.type === "mark" ? [{ name: event.name, position, time }] : [],
    ),
  );
}

/** A mark is a commit in the log. This copy of it saves reading the log to find it. */
export async function indexMark(vault: Vault, timeline: string, mark: Mark): Promise<void> {
  await vault.createJson(`${MARKS}${timeline}/${padded(mark.position)}`, mark);
}

export function positionOfMark(name: string): number {
  return Number(name.slice(name.lastIndexOf("/") + 1));
}

/** In order of position. */
export async function readMarks(vault: Vault, timeline: string): Promise<Mark[]> {
  const marks: Mark[] = [];
  const listed = await vault.objects.list(`${MARKS}${timeline}/`);
  for await (const mark of readAhead(listed, 16, ({ name }) => vault.readJson(name, markSchema))) {
    if (mark) marks.push(mark);
  }
  return marks;
}
