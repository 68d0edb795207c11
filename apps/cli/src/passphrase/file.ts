import { isUtf8 } from "node:buffer";
import { readFile } from "node:fs/promises";
import { fileFailed, usageError } from "../failure.js";

export async function readPassphraseFile(path: string): Promise<string> {
  const bytes = await readFile(path).catch((error: unknown) => {
    throw fileFailed("read the passphrase file", error);
  });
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
