import { checkOptions, StillOpenError, signalSchema } from "@stillopen/core";
import { checkRepository, type Repository } from "../repository/repository.js";

/** Changes a repository's passphrase without rewriting its data. Fails if the old one would still work. */
export async function changePassphrase(
  repository: Repository,
  passphrase: string,
  options: { readonly signal?: AbortSignal | undefined } = {},
): Promise<void> {
  checkOptions("changePassphrase", { signal: signalSchema }, options);
  checkRepository(repository);
  if (typeof passphrase !== "string" || passphrase === "") {
    throw new StillOpenError("INVALID_ARGUMENT", "A passphrase is a string that is not empty.");
  }
  await repository.changePassphrase(passphrase, options.signal);
}
