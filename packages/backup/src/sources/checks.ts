import {
  type Batch,
  type Change,
  eventSchema,
  follows,
  ID_BYTES,
  idSchema,
  isPatch,
  naturalSchema,
  type Patch,
  type Point,
  pointSchema,
  runsFit,
  StillOpenError,
} from "@stillopen/core/internal";
import * as v from "valibot";

// A source may be anyone's code. What a restore could not read back is refused before it is stored.

const batchSchema = v.object({
  updater: v.string(),
  stamp: idSchema,
  previous: idSchema,
  durable: naturalSchema,
  time: pointSchema.entries.time,
});

const piecesSchema = v.object({
  id: idSchema,
  count: v.pipe(naturalSchema, v.minValue(1)),
  read: v.function(),
});

/** It never quotes a value, which could be a user's data. */
export function checkFromSource(what: string, schema: v.GenericSchema, value: unknown): void {
  const [issue] = v.safeParse(schema, value, { abortEarly: true }).issues ?? [];
  if (issue) throw brokenContract(`${what} has an invalid ${v.getDotPath(issue) ?? "value"}`);
}

/** The commits are checked by hand, since a schema would be most of the cost of shipping them. */
export function checkBatch(batch: Batch, after: Point): void {
  const { updater, stamp, previous, durable, time, commits } = batch;
  checkFromSource("batch", batchSchema, { updater, stamp, previous, durable, time });
  if (commits.length === 0 || !follows(batch, after))
    throw brokenContract(`log does not go on from position ${after.position}`);
  let expected = after.position;
  for (const { position, events, changes, pieces, tallies } of commits) {
    if (position !== ++expected) throw brokenContract(`log lacks position ${expected}`);
    for (const event of events) checkFromSource("event", eventSchema, event);
    checkChanges(changes, position);
    if (pieces !== undefined) checkFromSource("pieces", piecesSchema, pieces);
    if (
      !tallies.every(
        ({ dataSet, count, digest }) => isNatural(dataSet) && isNatural(count) && isTerm(digest),
      )
    )
      throw brokenContract(`commit ${position} has an invalid tally`);
  }
}

export function checkChanges(changes: readonly Change[], position: number): void {
  if (!changes.every(isChange)) throw brokenContract(`commit ${position} has an invalid change`);
}

const isNatural = (value: number): boolean => Number.isSafeInteger(value) && value >= 0;
const isTerm = (value: number): boolean => value >>> 0 === value;
const isImage = (value: unknown): boolean => value === undefined || value instanceof Uint8Array;

function isChange({ key, before, after }: Change): boolean {
  const isAddress = key instanceof Uint8Array && key.length >= ID_BYTES;
  return (
    isAddress &&
    (!isPatch(after) || (before !== undefined && isSound(after))) &&
    (typeof before === "number" ? isTerm(before) : isImage(before))
  );
}

function isSound(patch: Patch | null): boolean {
  if (!(patch?.runs instanceof Uint8Array)) return false;
  return isTerm(patch.term) && isNatural(patch.length) && runsFit(patch.runs, patch.length);
}

export function brokenContract(problem: string): StillOpenError {
  return new StillOpenError("INVALID_ARGUMENT", `The source's ${problem}.`, {
    hint: "Nothing of it was published. A timeline or a stamp is 16 hex digits, and positions, counts and times in milliseconds are whole numbers.",
  });
}
