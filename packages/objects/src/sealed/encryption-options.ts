import { flagSchema, StillOpenError } from "@stillopen/core";
import * as v from "valibot";

export interface EncryptionOptions {
  readonly passphrase?: string | undefined;
  /** False lets readable data leave the machine. */
  readonly encryption?: boolean | undefined;
}

export const encryptionEntries = {
  passphrase: v.optional(v.pipe(v.string(), v.nonEmpty())),
  encryption: flagSchema,
};

export function checkEncryptionOptions({ passphrase, encryption }: EncryptionOptions): void {
  if (passphrase !== undefined && encryption === false) {
    throw new StillOpenError("INVALID_ARGUMENT", "A passphrase was given, yet encryption is off.", {
      hint: "Give one or the other.",
    });
  }
}

/** Throws unless the options say how something new at this location is to be protected. */
export function requireEncryptionChoice(location: string, options: EncryptionOptions): void {
  if (options.passphrase === undefined && options.encryption !== false) {
    throw new StillOpenError("PASSPHRASE_REQUIRED", `${location} needs a passphrase.`, {
      hint: "Give a passphrase, or turn encryption off (encryption: false, --no-encryption).",
    });
  }
}
