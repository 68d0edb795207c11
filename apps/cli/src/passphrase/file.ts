import { isUtf8 } from "node:buffer";
import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import { fileFailed, usageError } from "../failure.js";

/** A wrong path may name a database, or a device that never ends. */
const MAX_BYTES = 2 ** 20;

export async function readPassphraseFile(path: string): Promise<string> {
  const bytes = await buffer(createReadStream(path, { end: MAX_BYTES })).catch((error: unknown) => {
    throw fileFailed("read the passphrase file", error);
  });
  if (bytes.length > MAX_BYTES) {
    throw usageError(
      `The passphrase file ${path} is larger than 1 MiB.`,
      "Check the path. The file should hold the passphrase and nothing else.",
    );
  }
  // A lenient decoder would turn many different files into the same weak passphrase.
  if (!isUtf8(bytes) || bytes.includes(0)) {
    throw usageError(
      `The passphrase file ${path} is not UTF-8 text.`,
      "Save it as UTF-8, not as UTF-16 or in a legacy encoding.",
    );
  }
  const passphrase = bytes.toString();
  if (passphrase.trim() !== "") return passphrase;
  throw usageError(`The passphrase file ${path} is empty.`, "Put the passphrase in it.");
}
