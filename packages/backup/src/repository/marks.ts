import { type Batch, naturalSchema, type ObjectInfo, padded } from "@stillopen/core/internal";
import type { Vault } from "@stillopen/objects";
import * as v from "valibot";
import { isDamage, SmallObjects } from "./small-objects.js";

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

const index = new SmallObjects("marks", markSchema, isDamage);

async function listMarks(vault: Vault, prefix: string): Promise<ObjectInfo[]> {
  return (await vault.objects.listPart(prefix, { namesOnly: true })).filter(({ name }) =>
    NAME.test(name),
  );
}

/** In order of position, each with the name of the object that indexes it. `afresh` uses no cache. */
export async function readMarks(
  vault: Vault,
  timeline: string,
  afresh = false,
): Promise<(Mark & { object: string })[]> {
  const prefix = `${MARKS}${timeline}/`;
  const listed = await listMarks(vault, prefix);
  const { values, failures } = await index.read(vault, prefix, listed, afresh);
  for (const error of failures.values()) throw error;
  return listed.flatMap(({ name }) => {
    const mark = values.get(name);
    return mark ? [{ ...mark, object: name }] : [];
  });
}

export async function bundleMarks(vault: Vault, mayDelete: boolean): Promise<void> {
  await index.bundle(vault, await listMarks(vault, MARKS), mayDelete);
}
