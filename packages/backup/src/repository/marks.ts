import { type Batch, naturalSchema, padded } from "@stillopen/core";
import { readAhead, type Vault } from "@stillopen/objects";
import * as v from "valibot";

export const MARKS = "marks/";

const markSchema = v.object({ name: v.string(), position: naturalSchema, time: naturalSchema });
export type Mark = v.InferOutput<typeof markSchema>;

/** The stamp keeps apart the marks that two forked copies made at one position. Older names have none. */
const NAME = /^marks\/([0-9a-f]{16})\/(\d{15})(?:-[0-9a-f]{16})?$/;

export function marksIn({ commits, time }: Batch): Mark[] {
  return commits.flatMap(({ position, events }) =>
    events.flatMap((event) =>
      event.type === "mark" ? [{ name: event.name, position, time }] : [],
    ),
  );
}

/**
 * A mark is a commit in the log. This copy of it saves reading the log to find it. It is written before
 * the log, which may then never arrive or be withdrawn, so only the log shows that a mark is real.
 */
export async function indexMarks(vault: Vault, timeline: string, batch: Batch): Promise<void> {
  for (const mark of marksIn(batch))
    await vault.createJson(`${MARKS}${timeline}/${padded(mark.position)}-${batch.stamp}`, mark);
}

export function parseMarkName(name: string): { timeline: string; position: number } | undefined {
  const [, timeline, position] = NAME.exec(name) ?? [];
  return timeline ? { timeline, position: Number(position) } : undefined;
}

/** In order of position, each with the name of the object that indexes it. */
export async function readMarks(
  vault: Vault,
  timeline: string,
): Promise<(Mark & { object: string })[]> {
  const marks: (Mark & { object: string })[] = [];
  const listed = (await vault.objects.list(`${MARKS}${timeline}/`)).filter(({ name }) =>
    NAME.test(name),
  );
  const read = async ({ name }: { name: string }) => ({
    object: name,
    mark: await vault.readJson(name, markSchema),
  });
  for await (const { object, mark } of readAhead(listed, 16, read))
    if (mark) marks.push({ ...mark, object });
  return marks;
}
