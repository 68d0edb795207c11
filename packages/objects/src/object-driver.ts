import type { Driver, ObjectStore } from "@stillopen/core";

export interface ObjectDriverOptions {
  /** Names the place in messages, and tells two places apart. It must hold no secret. */
  readonly location?: string;
}

/** A whole driver from the five ObjectStore methods. It counts as remote. */
export function objectDriver(objects: ObjectStore, options: ObjectDriverOptions = {}): Driver {
  return { location: options.location ?? "(object store)", remote: true, objects };
}
