import { checkOptions, signalSchema } from "@stillopen/core/internal";
import { passphraseSchema } from "@stillopen/objects/internal";
import { checkRepository, type Repository } from "../repository/repository.js";

/** Changes a repository's passphrase without rewriting its data. Fails if the old one would still work. */
export async function changePassphrase(
  repository: Repository,
  passphrase: string,
  options: { readonly signal?: AbortSignal | undefined } = {},
): Promise<void> {
  checkOptions("changePassphrase", { signal: signalSchema }, options);
  checkRepository(repository);
  checkOptions("changePassphrase", { passphrase: passphraseSchema }, { passphrase });
  await repository.changePassphrase(passphrase, options.signal);
}
