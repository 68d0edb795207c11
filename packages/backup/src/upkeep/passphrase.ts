import { checkOptions, signalSchema } from "@stillopen/core/internal";
import { passphraseSchema } from "@stillopen/objects/internal";
import { checkRepository, type Repository } from "../repository/repository.js";

/**
 * Wraps the same master key under a new passphrase, and fails if the old key object cannot be deleted. The old
 * passphrase still opens everything for whoever has that object, from a copy or from a versioned bucket.
 */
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
