import * as v from "valibot";
import { idSchema, naturalSchema } from "./schema.js";

/** Where a timeline left an ancestor: they share every commit up to `position`. */
export const forkSchema = v.object({
  timeline: idSchema,
  position: naturalSchema,
  /** When the restore that left the ancestor ran. */
  time: naturalSchema,
});
export type Fork = v.InferOutput<typeof forkSchema>;

/** Which history a source belongs to. */
export const lineageSchema = v.object({
  timeline: idSchema,
  /** Its parent first. */
  ancestors: v.array(forkSchema),
  /** How far each timeline had come when this one was restored. Anything later is news to it. */
  seen: v.record(idSchema, naturalSchema),
});
export type Lineage = v.InferOutput<typeof lineageSchema>;
