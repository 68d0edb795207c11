import * as v from "valibot";
import { duration, option } from "./option.js";

/** What `backup`, `protect` and `prune` share. */
export const lockEntries = {
  /**
   * Has the bucket lock all that each restore point needs, until that point is this old. Nobody can lift
   * or shorten these locks. It takes S3 Object Lock, or Azure's version-level immutability.
   */
  lockFor: option(
    duration,
    "--lock-for <duration>",
    "have the bucket lock what each restore point needs, until it is this old",
  ),
};

export const asOfEntries = {
  /**
   * Reads a versioned bucket as it was at this time by the server's clock, with the passphrase of that
   * time. It is given as `at` is. Nothing can be written through such a handle.
   */
  asOf: v.optional(v.union([v.date(), v.number(), v.string()])),
};
