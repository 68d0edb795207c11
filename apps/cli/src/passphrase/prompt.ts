import password from "@inquirer/password";
import { cancelled, usageError } from "../failure.js";
import { printable } from "../output/printable.js";

export async function promptForPassphrase(
  location: string,
  isNew: boolean,
  signal: AbortSignal,
): Promise<string> {
  const passphrase = await ask(
    `${isNew ? "New passphrase" : "Passphrase"} for ${location}:`,
    signal,
  );
  if (!isNew || passphrase === (await ask("The same again:", signal))) return passphrase;
  throw usageError("The two passphrases differ.", "Run the command again. Nothing was changed.");
}

async function ask(question: string, signal: AbortSignal): Promise<string> {
  const validate = (answer: string): true | string => answer !== "" || "It cannot be empty.";
  try {
    return await password(
      { message: printable(question), validate },
      { output: process.stderr, signal },
    );
  } catch {
    throw cancelled();
  }
}
