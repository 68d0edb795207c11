import { StillOpenError } from "@stillopen/core";
import { openFileLimit } from "@stillopen/objects/internal";
import type { MemberParts } from "./member.js";

/** A guard keeps two files open. The rest are left for backups, uploads and an app in this process. */
const FILES = { each: 3, spare: 128 };

/** Refuses a fleet's sources past the limit, since running out of files would fail every source, and the app. */
export class FileLimit {
  #openCount = 0;

  async open(open: MemberParts["open"]): ReturnType<MemberParts["open"]> {
    const { source, close } = await open();
    const most = Math.max(Math.floor((openFileLimit() - FILES.spare) / FILES.each), 1);
    if (this.#openCount >= most) {
      await close?.();
      throw new StillOpenError(
        "LIMIT_EXCEEDED",
        `This process may open ${openFileLimit()} files, which is enough for ${most} sources.`,
        {
          hint: "Raise the limit: ulimit -n, LimitNOFILE= in a systemd unit, or --ulimit nofile= with Docker.",
        },
      );
    }
    this.#openCount++;
    const release = async (): Promise<void> => {
      this.#openCount--;
      await close?.();
    };
    return { source, close: release };
  }
}
