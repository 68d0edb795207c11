/** Why a passphrase is not the one that its owner would write down, if it is not. */
export function hiddenFlawOf(passphrase: string): string | undefined {
  if (passphrase !== passphrase.trim()) return "starts or ends with a space or a line end";
  // Node reads every byte of a legacy encoding as this one character.
  if (passphrase.includes("\ufffd")) return "is not UTF-8 text";
  return undefined;
}
