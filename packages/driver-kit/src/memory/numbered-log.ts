import type { NumberedLogSink } from "@stillopen/core";
import type { Place } from "../place.js";

/** The reference NumberedLogSink. Like a bucket, it lets a retired number be created again. */
export function memoryNumberedLog(): Place<NumberedLogSink> {
  const segments = new Map<number, Uint8Array>();
  let floor = 0;

  return {
    open: () => ({
      kind: "numbered",
      list: async () =>
        [...segments.keys()].filter((base) => base >= floor).sort((left, right) => left - right),
      async create(base, bytes) {
        if (segments.has(base)) return "exists";
        segments.set(base, new Uint8Array(bytes));
        return "created";
      },
      read: async (base) => segments.get(base)?.slice(),
      floor: async () => floor,
      async retire(base) {
        floor = Math.max(floor, base);
        for (const number of segments.keys()) if (number < floor) segments.delete(number);
      },
      async close() {},
    }),
  };
}
