import {
  asBuffer,
  type DataSetState,
  dataSetOf,
  ID_BYTES,
  StillOpenError,
} from "@stillopen/core/internal";
import type { ScanPlan } from "../updater/range-reader.js";
import type { View } from "../updater/view.js";
import type { Schema } from "./schema.js";

/** What a handle knows of its data set. The id is the position that first created it. */
export interface Named {
  readonly id: number;
  readonly name: string;
  readonly timeline: string;
  readonly schema?: Schema | undefined;
}

/** The id that handles know a data set by, which an unlogged load does not change. */
export function originOf({ origin, id }: DataSetState): number {
  return origin ?? id;
}

/** The id that a data set's records have in a view. One that is newer than the view is empty in it. */
export function resolveIn(view: View, { id, name }: Named): number {
  const found = view.dataSets.get(id);
  if (found?.pending) throw pendingError(name);
  if (found || id > view.head.position) return found?.id ?? id;
  throw new StillOpenError("DATA_SET_NOT_FOUND", `Data set ${JSON.stringify(name)} was dropped.`, {
    hint: "Call dataSet() again to get the one that has this name now, or a new one.",
  });
}

/** Keys are encoded before the view is known, so the id is filled in afterwards. */
export function inDataSet(address: Buffer, id: number): Buffer {
  if (dataSetOf(address) === id) return address;
  const copy = Buffer.from(address);
  copy.writeUIntBE(id, 0, ID_BYTES);
  return copy;
}

/** The same for a plan, whose range can end where the next data set starts. */
export function planIn(plan: ScanPlan, id: number): ScanPlan {
  const { start, end } = plan.range;
  const shift = id - dataSetOf(start);
  if (shift === 0) return plan;
  const moved = (address: Uint8Array): Buffer =>
    inDataSet(asBuffer(address), dataSetOf(address) + shift);
  return { ...plan, range: { start: moved(start), end: moved(end) } };
}

export function pendingError(name: string): StillOpenError {
  return new StillOpenError(
    "RECOVERY_PENDING",
    `Data set ${JSON.stringify(name)} is recovery-pending: it was loaded without logging, and no backup has it.`,
    {
      hint: "Load it again (import --unlogged), drop it (store.dropDataSet), or restore to a position before the load.",
      details: { dataSets: [name] },
    },
  );
}
