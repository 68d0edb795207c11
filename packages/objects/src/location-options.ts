import { type Driver, driverSchema, StillOpenError } from "@stillopen/core";
import * as v from "valibot";
import { type RetryOptions, retrySchema } from "./retry.js";
import { type EncryptionOptions, encryptionEntries } from "./sealed/encryption-options.js";

/** Says where a store is and how to reach it. A passphrase is only for locations that are remote. */
export interface LocationOptions extends EncryptionOptions {
  /** Where the logs live, if apart from the data. */
  readonly logs?: Driver | undefined;
  readonly retry?: RetryOptions | undefined;
}

export const locationEntries = {
  logs: v.optional(driverSchema),
  retry: retrySchema,
  ...encryptionEntries,
};

/** Accepting it would let someone believe that plain files are encrypted. */
export function refuseIdlePassphrase(
  { passphrase }: EncryptionOptions,
  locations: readonly (Driver | undefined)[],
): void {
  if (passphrase === undefined || locations.some((location) => location?.remote)) return;
  throw new StillOpenError(
    "INVALID_ARGUMENT",
    "The passphrase would encrypt nothing: it is for a store's remote locations, and none was given.",
    {
      hint: "Leave it out. A store on this machine is plain files, so encrypt its volume if you need to. A repository's passphrase goes to openRepository.",
    },
  );
}
