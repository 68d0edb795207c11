import * as v from "valibot";
import { idSchema, naturalSchema } from "./schema.js";

/** Where a timeline left an ancestor: they share every commit up to `position`. */
const forkSchema = v.object({
  timeline: idSchema,
  position: naturalSchema,
  /** Of the batch that has that position, where a refresh has noted it. */
  stamp: v.optional(idSchema),
  /** When the restore that left the ancestor ran. */
  time: naturalSchema,
  /** Only chosen data sets were restored, so it must not take that ancestor's place unasked. */
  partial: v.optional(v.literal(true)),
  /** It was restored in the place of that ancestor's own source, and is to become the current one. */
  inPlace: v.optional(v.literal(true)),
});
export type Fork = v.InferOutput<typeof forkSchema>;

/** Where a timeline came from. */
export const ancestrySchema = v.object({
  /** Its parent first. */
  ancestors: v.array(forkSchema),
  /** How far each timeline had come when this one was restored. Anything later is news to it. */
  seen: v.record(idSchema, naturalSchema),
});
export type Ancestry = v.InferOutput<typeof ancestrySchema>;

export const NO_ANCESTRY: Ancestry = { ancestors: [], seen: {} };
