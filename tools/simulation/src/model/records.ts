// The model's whole idea of a store: text by "<data set>/<key>". It shares no code with the product.

export type Records = ReadonlyMap<string, string>;

/** All that a reader found from `start` up to, but not including, `end`. */
export interface Read {
  readonly start: string;
  readonly end: string;
  readonly found: Records;
}

export interface Change {
  /** Records whose names start with this go first. */
  readonly clears?: string;
  /** So do those from `start` up to, but not including, `end`. */
  readonly removes?: Pick<Read, "start" | "end">;
  /** Undefined deletes. */
  readonly writes: ReadonlyMap<string, string | undefined>;
}

export function readOfOne(name: string, value: string | undefined): Read {
  return { start: name, end: `${name}\0`, found: new Map(value ? [[name, value]] : []) };
}

export function readOfAll(prefix: string, found: Records): Read {
  return { start: prefix, end: `${prefix}\uffff`, found };
}

export function changed(records: Records, { clears, removes, writes }: Change): Records {
  const result = new Map(records);
  if (clears) for (const name of records.keys()) if (name.startsWith(clears)) result.delete(name);
  for (const name of records.keys())
    if (removes && name >= removes.start && name < removes.end) result.delete(name);
  for (const [name, value] of writes) {
    if (value) result.set(name, value);
    else result.delete(name);
  }
  return result;
}

/** The first thing that the reads got wrong, if they were of these records. */
export function mismatch(records: Records, reads: readonly Read[]): string | undefined {
  for (const { start, end, found } of reads) {
    for (const names of [found.keys(), records.keys()]) {
      for (const name of names) {
        const [seen, held] = [found.get(name), records.get(name)];
        if (seen !== held && (seen || (name >= start && name < end)))
          return `${name} as ${seen ?? "absent"}, where the model has ${held ?? "nothing"}`;
      }
    }
  }
  return undefined;
}
