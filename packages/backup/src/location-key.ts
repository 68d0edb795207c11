import { createHash } from "node:crypto";
import type { Attachment } from "@stillopen/core/internal";

/** Stands for a repository's location in names. It is known even when the repository cannot be reached. */
export function keyOf(location: string): string {
  return createHash("sha256").update(location).digest("hex").slice(0, 16);
}

/** Whoever holds this lease of a source's protects it in the repository at that location. */
export function leaseNameOf(location: string): string {
  return `protect-${keyOf(location)}`;
}

/** While a first backup runs, a pin stands for the location, and not for a repository. */
export function isEarlyPin({ repository, location }: Attachment): boolean {
  return repository === keyOf(location);
}

/** Of the repositories that have been at a location, the one that has the most log. */
export function newestAt(
  attachments: readonly Attachment[],
  location: string,
): Attachment | undefined {
  return attachments
    .filter((each) => each.location === location && !isEarlyPin(each))
    .sort((a, b) => b.position - a.position)[0];
}
