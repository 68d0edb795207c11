import { idSchema, naturalSchema } from "@stillopen/core/internal";
import { objectNameSchema } from "@stillopen/objects/internal";
import * as v from "valibot";

const subjectSchema = v.variant("of", [
  /** `finished` if it had its receipt. Earlier backups' ranges may then still run through its log. */
  v.object({ of: v.literal("backup"), id: idSchema, finished: v.boolean() }),
  /** These positions of a timeline's log. */
  v.object({ of: v.literal("log"), timeline: idSchema, first: naturalSchema, last: naturalSchema }),
  /** Log objects that their own shipper takes back, since a forked copy had shipped those positions. */
  v.object({ of: v.literal("upload"), objects: v.array(objectNameSchema) }),
  /** Whatever the terms before this one ship past a position. */
  v.object({
    of: v.literal("earlier-terms"),
    timeline: idSchema,
    term: naturalSchema,
    after: naturalSchema,
  }),
]);
/** What a removal record takes away. */
export type Subject = v.InferOutput<typeof subjectSchema>;

export const removalSchema = v.object({ subject: subjectSchema, time: naturalSchema });

/**
 * A "proposed" removal says that a prune means to make it, and will look once more first. A "final"
 * one says that its subject no longer counts, even if it is still there, or a late write brings it back.
 */
export type Stage = "proposed" | "final";

/** A removal record that has opened under the repository's key (invariant 4). */
export type Removal<Of extends Subject["of"] = Subject["of"]> = Extract<Subject, { of: Of }> & {
  readonly name: string;
  readonly time: number;
};

/** Log that a prune has removed on purpose. */
export interface Cut {
  readonly timeline: string;
  readonly first: number;
  readonly last: number;
}

export function removalsOf<Of extends Subject["of"]>(
  of: Of,
  all: readonly Removal[],
): Removal<Of>[] {
  return all.filter((each) => each.of === of) as Removal<Of>[];
}
