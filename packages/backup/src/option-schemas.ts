import { havingMethods } from "@stillopen/core";
import * as v from "valibot";

export const textSchema = v.optional(v.string());
export const positiveSchema = v.optional(v.pipe(v.number(), v.minValue(1)));
export const namesSchema = v.optional(v.pipe(v.array(v.string()), v.nonEmpty()));
export const participantsSchema = v.optional(
  v.array(havingMethods("a participant", "writeTieUps", "writeBack")),
);
