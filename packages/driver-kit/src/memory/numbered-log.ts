import { type NumberedLogSink, StillOpenError } from "@stillopen/core";
import type { Place } from "../place.js";

/** The reference NumberedLogSink. */
export function memoryNumberedLog(): Place<NumberedLogSink> {
  const segments = new Map<number, Uint8Array>();
  let floor = 0;

  function checkFloor(base: number): void {
    if (base >= floor) return;
    throw new StillOpenError("RETIRED", `Segment ${base} is below the log's floor, ${floor}.`, {
      hint: "Start again from the watermark.",
    });
  }

  return {
    open: () => ({
      kind: "numbered",
      list: async () => [...segments.keys()].sort((left, right) => left - right),
      async create(base, bytes) {
        checkFloor(base);
        if (segments.has(base)) return "exists";
        segments.set(base, new Uint8Array(bytes));
        return "created";
      },
      async read(base) {
        checkFloor(base);
        return segments.get(base)?.slice();
      },
      async retire(base) {
        floor = Math.max(floor, base);
        for (const number of segments.keys()) if (number < floor) segments.delete(number);
      },
      async close() {},
    }),
  };
}
