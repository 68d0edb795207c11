import * as v from "valibot";

export const naturalSchema = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
/** Frames and addresses have six bytes for a position, and so for a data set's id. This leaves room to go on. */
export const MAX_POSITION = 2 ** 47;
export const positionSchema = v.pipe(naturalSchema, v.maxValue(MAX_POSITION));
export const idSchema = v.pipe(v.string(), v.regex(/^[0-9a-f]{16}$/));
