import { InvalidArgumentError } from "commander";

export function parsePosition(text: string): number {
  if (/^\d+$/.test(text) && Number.isSafeInteger(Number(text))) return Number(text);
  throw new InvalidArgumentError("A position is a whole number, as `stillopen list` shows them.");
}
