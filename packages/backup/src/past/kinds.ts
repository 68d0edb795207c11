import { StillOpenError } from "@stillopen/core";

/** Keys and values make sense only for a store. */
export function checkHoldsRecords(kind: string): void {
  if (kind === "store") return;
  throw new StillOpenError(
    "UNSUPPORTED",
    `This repository holds a source of kind "${kind}", which has no keys and values to read.`,
    {
      hint: "Restore it to the point that you want, and open that.",
    },
  );
}
