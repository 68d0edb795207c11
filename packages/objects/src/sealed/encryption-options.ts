import { flagSchema, StillOpenError } from "@stillopen/core/internal";
import * as v from "valibot";

export interface EncryptionOptions {
  readonly passphrase?: string | undefined;
  /** False lets readable data leave the machine. */
  readonly encryption?: boolean | undefined;
}

/** Keyboards and editors spell an accent in two ways, and add blanks and CRs that nobody sees. */
export function canonical(passphrase: string): string {
  return passphrase
    .normalize("NFC")
    .replace(/\r+\n?/g, "\n")
    .trim();
}

export const passphraseSchema = v.pipe(
  v.string(),
  v.check((text) => canonical(text) !== "", "expected text that is not blank"),
  // Node reads every byte of a legacy encoding as this one character, which makes a weak passphrase.
  v.check((text) => !text.includes("\ufffd"), "expected UTF-8 text"),
);

export const encryptionEntries = {
  passphrase: v.optional(passphraseSchema),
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
