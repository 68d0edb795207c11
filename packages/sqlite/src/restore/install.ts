import { linkSync, renameSync } from "node:fs";
import type { Coordinator } from "@stillopen/core";
import { type Aside, install } from "@stillopen/source-kit";
import { fingerprintAt, ifPresent } from "@stillopen/source-kit/files";
import { COMPANIONS, Layout } from "../layout.js";
import { Chronicle } from "../state/chronicle.js";

/** `place` is the one step after which the restore has happened. */
export function installFile(
  layout: Layout,
  coordinator: Coordinator,
  aside: Aside | undefined,
  place: (restored: string) => void,
): Promise<void> {
  const file = fingerprintAt(layout.restoredFile);
  return install(layout, coordinator, {
    place,
    adopt() {
      Chronicle.adoptRestored(layout, file);
      aside?.takeTimelines();
    },
  });
}

/** Before the new file comes. The old one stays too, so that no app finds the path empty. */
export function setFilesAside(from: Layout, aside: Aside | undefined): void {
  aside?.takeFiles(({ database }) => {
    ifPresent(() => linkSync(from.database, database));
    ifPresent(() => linkSync(from.state, new Layout(database).state));
    // A stale WAL or journal would be applied to the new file.
    for (const companion of COMPANIONS)
      ifPresent(() => renameSync(from.database + companion, database + companion));
  });
}
