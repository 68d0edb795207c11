// Sources that are backed up together are published as one. Each writes its manifest, then comes the
// group's record, and then each writes its receipt. A manifest with neither does not count (invariant 11).
import type { Vault } from "@stillopen/objects";
import type { Manifest } from "./manifest.js";

export const GROUPS = "groups/";

export function writeGroup(
  top: Vault,
  group: string,
  members: readonly Manifest[],
): Promise<unknown> {
  return top.uploadJson(GROUPS + group, {
    backups: members.map(({ member, id }) => ({ source: member, id })),
  });
}

/** For a manifest with no receipt. */
export async function awaitsGroup(top: Vault, { group, together }: Manifest): Promise<boolean> {
  return together !== undefined && (await top.objects.sizeOf(GROUPS + group)) === undefined;
}
