import { type AppendingLogSink, type Segment, StillOpenError } from "@stillopen/core";
import type { Place } from "../place.js";

/** The reference AppendingLogSink. */
export function memoryAppendingLog(): Place<AppendingLogSink> {
  const files = new Map<string, { readonly segment: Segment; bytes: Uint8Array }>();
  let createdCount = 0;
  return {
    open: () => ({
      kind: "appending",
      list: async () => [...files.values()].map(({ segment }) => segment).reverse(),
      async create(base, log) {
        const segment = { name: `${log}-${base}-${++createdCount}`, base, log };
        files.set(segment.name, { segment, bytes: new Uint8Array() });
        return segment;
      },
      async write({ name }, offset, bytes) {
        const file = files.get(name);
        if (!file) {
          throw new StillOpenError("RETIRED", `The segment ${name} is retired.`, {
            hint: "Create a new segment.",
          });
        }
        if (offset > file.bytes.length) {
          throw new StillOpenError("INVALID_ARGUMENT", `A write would leave a hole in ${name}.`);
        }
        const grown = new Uint8Array(Math.max(file.bytes.length, offset + bytes.length));
        grown.set(file.bytes);
        grown.set(bytes, offset);
        file.bytes = grown;
      },
      async sync() {},
      read: async ({ name }, offset, length) =>
        files.get(name)?.bytes.slice(offset, offset + length),
      async retire(base) {
        for (const [name, { segment }] of files) if (segment.base < base) files.delete(name);
      },
      async close() {},
    }),
  };
}
