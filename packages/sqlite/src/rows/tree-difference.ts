import { setImmediate } from "node:timers/promises";
import { throwIfAborted } from "@stillopen/core";
import type { BtreePage, Rowid } from "./btree-page.js";
import type { Cursor, StoredRow } from "./cursor.js";

const AT_A_TIME = { rows: 1024, bytes: 2 ** 20 };
/** After this many steps the event loop gets a turn, so that a cancellation is heard. */
const STEPS_IN_A_TURN = 200_000;

/** A row on one side or on both. */
export interface RowPair {
  readonly before: StoredRow | undefined;
  readonly after: StoredRow | undefined;
}

export interface TreeComparison {
  /** Whether anything in or under this page of the earlier tree may have been written. */
  isDirty(page: number): boolean;
  /** False where a change of the schema gives the same bytes another meaning. */
  readonly isSameMeaning: boolean;
  /** The order of rows with no rowid. Where it is wrong, a row that stayed comes out as removed and added. */
  compare(before: StoredRow, after: StoredRow): number;
  readonly signal: AbortSignal | undefined;
}

/**
 * The rows that differ between two states of a b-tree, some at a time. It walks both side by side, and passes
 * over a subtree that both have and that no commit wrote to. So it also reads the pages that left or joined
 * the tree with no write, and rows that only moved cancel out.
 */
export async function* differenceOf(
  before: Cursor,
  after: Cursor,
  { isDirty, isSameMeaning, compare, signal }: TreeComparison,
): AsyncGenerator<RowPair[]> {
  let [pairs, bytes]: [RowPair[], number] = [[], 0];
  for (let steps = 1; before.subtree || before.page || after.subtree || after.page; steps++) {
    if (steps % STEPS_IN_A_TURN === 0) await setImmediate().then(() => throwIfAborted(signal));
    if (isSameMeaning && isUnchanged(before, after, isDirty)) {
      before.passShared(after, isDirty);
      continue;
    }
    let order = orderWithoutReading(before, after);
    if (order === undefined && (before.subtree || after.subtree)) {
      const old = before.subtree
        ? (before.peekSubtree() ?? (await before.loadSubtree()))
        : undefined;
      const now = after.subtree ? (after.peekSubtree() ?? (await after.loadSubtree())) : undefined;
      // A leaf waits for the other side to come down to its level, where the two may be the same page.
      if (old && !(old.isLeaf && now?.isLeaf === false)) before.enter(old);
      if (now && !(now.isLeaf && old?.isLeaf === false)) after.enter(now);
      continue;
    }
    const old = (order ?? 0) <= 0 ? (before.peekRow() ?? (await before.loadRow())) : undefined;
    const now = (order ?? 0) >= 0 ? (after.peekRow() ?? (await after.loadRow())) : undefined;
    order ??= compare(old as StoredRow, now as StoredRow);
    const pair = { before: order <= 0 ? old : undefined, after: order >= 0 ? now : undefined };
    if (pair.before) before.next();
    if (pair.after) after.next();
    if (isSameMeaning && pair.after && pair.before?.record.equals(pair.after.record)) continue;
    pairs.push(pair);
    bytes += (pair.before?.record.length ?? 0) + (pair.after?.record.length ?? 0);
    if (pairs.length < AT_A_TIME.rows && bytes < AT_A_TIME.bytes) continue;
    throwIfAborted(signal);
    yield pairs;
    [pairs, bytes] = [[], 0];
  }
  if (pairs.length > 0) yield pairs;
}

function isUnchanged(before: Cursor, after: Cursor, isDirty: (page: number) => boolean): boolean {
  if (before.subtree) return before.subtree === after.subtree && !isDirty(before.subtree);
  if (!after.page || !before.page?.hasSameCell(before.cell, after.page, after.cell)) return false;
  const overflow = before.page.overflowOf(before.cell);
  return overflow === 0 || !isDirty(overflow);
}

/** Negative if the earlier side's row comes first, and positive if the later side's does. */
function orderWithoutReading(before: Cursor, after: Cursor): number | undefined {
  if (before.page && comesFirst(before, after)) return -1;
  if (after.page && comesFirst(after, before)) return 1;
  return before.page?.isTable && after.page?.isTable ? 0 : undefined;
}

function comesFirst(cursor: Cursor, other: Cursor): boolean {
  if (!other.subtree && !other.page) return true;
  const rowid = (cursor.page as BtreePage).rowids[cursor.cell];
  if (rowid === undefined) return false;
  if (other.page) return rowid < (other.page.rowids[other.cell] as Rowid);
  return rowid <= (other.floor as Rowid);
}
