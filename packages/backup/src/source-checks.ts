import {
  ancestrySchema,
  type Batch,
  type Change,
  eventSchema,
  follows,
  ID_BYTES,
  idSchema,
  naturalSchema,
  type Point,
  pointSchema,
  type SessionPurpose,
  type Source,
  type SourceSession,
  StillOpenError,
  stateSchema,
} from "@stillopen/core";
import * as v from "valibot";

// A source may be anyone's code. What a restore could not read back is refused before it is stored.

const sessionSchema = v.object({
  kind: v.pipe(v.string(), v.nonEmpty()),
  timeline: idSchema,
  ancestry: ancestrySchema,
  logsAt: v.optional(v.string()),
});

export const startSchema = v.object({
  state: stateSchema,
  basis: v.picklist(["request", "head", "oldest-buffered", "closed"]),
});

const batchSchema = v.object({
  updater: v.string(),
  stamp: idSchema,
  previous: idSchema,
  durable: naturalSchema,
  time: pointSchema.entries.time,
});

export async function openCheckedSession(
  source: Source,
  purpose: SessionPurpose,
): Promise<SourceSession> {
  const session = await source.openSession(purpose);
  try {
    const { kind, timeline, ancestry, logsAt } = session;
    checkFromSource("session", sessionSchema, { kind, timeline, ancestry, logsAt });
    return session;
  } catch (error) {
    await session.close();
    throw error;
  }
}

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
  for (const { position, events, changes, tallies } of commits) {
    if (position !== ++expected) throw brokenContract(`log lacks position ${expected}`);
    for (const event of events) checkFromSource("event", eventSchema, event);
    if (!changes.every(isChange)) throw brokenContract(`commit ${position} has an invalid change`);
    if (
      !tallies.every(
        ({ dataSet, count, digest }) => isNatural(dataSet) && isNatural(count) && isTerm(digest),
      )
    )
      throw brokenContract(`commit ${position} has an invalid tally`);
  }
}

const isNatural = (value: number): boolean => Number.isSafeInteger(value) && value >= 0;
const isTerm = (value: number): boolean => value >>> 0 === value;
const isImage = (value: unknown): boolean => value === undefined || value instanceof Uint8Array;

function isChange({ key, before, after }: Change): boolean {
  const isAddress = key instanceof Uint8Array && key.length >= ID_BYTES;
  return (
    isAddress && isImage(after) && (typeof before === "number" ? isTerm(before) : isImage(before))
  );
}

function brokenContract(problem: string): StillOpenError {
  return new StillOpenError("INVALID_ARGUMENT", `The source's ${problem}.`, {
    hint: "Nothing of it was published. A timeline or a stamp is 16 hex digits, and positions, counts and times in milliseconds are whole numbers.",
  });
}
