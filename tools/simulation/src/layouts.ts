export type Medium = "disk" | "bucket";

/** Where a store's data is, and its logs if they are apart. */
export const LAYOUTS = {
  disk: { data: "disk", logs: undefined },
  "two disks": { data: "disk", logs: "disk" },
  bucket: { data: "bucket", logs: undefined },
  "logs in a bucket": { data: "disk", logs: "bucket" },
  "data in a bucket": { data: "bucket", logs: "disk" },
} as const;
export type Layout = keyof typeof LAYOUTS;

const ROTA: readonly Layout[] = [
  "disk",
  "bucket",
  "two disks",
  "logs in a bucket",
  "disk",
  "bucket",
  "disk",
  "data in a bucket",
];

export function layoutOf(seed: number): Layout {
  return ROTA[seed % ROTA.length] as Layout;
}

export function logMediumOf(layout: Layout): Medium {
  return LAYOUTS[layout].logs ?? LAYOUTS[layout].data;
}

/** In a crowd everybody works at once for some minutes. A story has one event after another, for weeks. */
export type Family = "crowd" | "story";

/** Three shares no factor with the number of layouts, so each family gets them all. */
export function familyOf(seed: number): Family {
  return seed % 3 === 0 ? "story" : "crowd";
}
