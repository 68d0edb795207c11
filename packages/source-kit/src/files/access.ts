import { constants, fchmodSync, statSync } from "node:fs";
import { giveTo, withFile } from "@stillopen/driver-local/internal";

/** The app has to be able to open the new file or folder as it did the old. */
export function copyAccess(from: string, to: string): void {
  const { mode, uid, gid } = statSync(from);
  withFile(to, constants.O_RDONLY | constants.O_NOFOLLOW, (fd) => {
    // Anyone but root can give a file only to a group of their own.
    if (process.getuid?.() === 0) giveTo(fd, { uid, gid });
    else if (process.getgroups?.().includes(gid)) giveTo(fd, { uid: -1, gid });
    fchmodSync(fd, mode);
  });
}
