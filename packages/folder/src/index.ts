import { statSync } from "node:fs";
import { resolve } from "node:path";
import {
  checkOptions,
  DRILLS,
  READERS,
  type RestoreTarget,
  type Source,
  StillOpenError,
} from "@stillopen/core/internal";
import {
  finishFilling,
  type Kind,
  openDrill,
  Place,
  type PlaceTarget,
  targetAt,
} from "@stillopen/source-kit";
import {
  diskError,
  isFixed,
  isHalfFilled,
  isWritable,
  realPathOf,
} from "@stillopen/source-kit/files";
import * as v from "valibot";
import { KIND } from "./records.js";
import { ReaderProcess } from "./source/reader-process.js";
import { openSession } from "./source/session.js";
import { placeState } from "./source/state-place.js";

export interface FolderOptions {
  /** For backups: what to leave out, as lines of a `.gitignore` file at the top of the folder. */
  readonly exclude?: readonly string[] | undefined;
  /** For a restore: only the files that these globs match, and all that is in the folders that they match. */
  readonly paths?: readonly string[] | undefined;
}

/** A folder to back up or restore to. It holds nothing open between calls, so it needs no closing. */
export type Folder = Source &
  PlaceTarget &
  Required<Pick<RestoreTarget, "asSource" | "openRefresher">> & {
    /** Starts the process that will read it, so that the next backup does not wait for that. */
    warmUp(): void;
  };

const optionEntries = {
  exclude: v.optional(v.array(v.string())),
  paths: v.optional(v.pipe(v.array(v.pipe(v.string(), v.nonEmpty())), v.nonEmpty())),
};

DRILLS.set(KIND, (signal) => openDrill(kindOf(undefined), signal));
READERS.set(KIND, async () => (await import("./rows.js")).reader);

/**
 * The tree of plain files at a path. Nothing is opened or created until it is used.
 *
 * @example
 * await backup([await sqlite("app.db"), folder("uploads", { exclude: ["*.tmp"] })], repository);
 */
export function folder(path: string, options: FolderOptions = {}): Folder {
  checkOptions("folder", optionEntries, options);
  const { exclude = [], paths } = options;
  const place = new Place(kindOf(paths), topOf(path));
  const target = targetAt(place);
  const forWholeTree = <T>(work: () => Promise<T>): Promise<T> =>
    paths ? Promise.reject(onlyForNewFolder()) : place.guarded(work);
  /** A restore that was killed while it moved its files in is finished by whoever comes next. */
  const finishRestore = async (): Promise<void> => {
    if (isHalfFilled(place.path)) await finishFilling(await placeState(place, "backup"));
  };
  const placeToRestore = async (): Promise<Place> =>
    isFixed(place.path) ? (await placeState(place, "backup")).filled() : place;
  const made: Folder = {
    ...target,
    inspect: () => place.guarded(finishRestore).then(target.inspect),
    openWriter: (signal, how) =>
      place.guarded(async () => targetAt(await placeToRestore()).openWriter(signal, how)),
    openSession: (purpose) =>
      forWholeTree(async () => {
        checkIsFolder(place);
        if (purpose !== "watch") await finishRestore();
        return openSession(await placeState(place, purpose), purpose, exclude);
      }),
    recall: (current) =>
      forWholeTree(async () => {
        checkIsFolder(place);
        if (isWritable(place.path)) return;
        const { recall } = await import("./source/recall.js");
        await recall(await placeState(place, "backup"), current);
      }),
    openReplacement: () =>
      forWholeTree(async () => targetAt(await placeToRestore()).openReplacement()),
    openRefresher: (how) =>
      forWholeTree(async () =>
        (await import("./restore/refresher.js")).openRefresher(await placeToRestore(), how),
      ),
    asSource: () => made,
    // Whatever fails here fails again in the backup, which reports it.
    warmUp: () => void warmUp(place).catch(() => {}),
  };
  return made;
}

async function warmUp(own: Place): Promise<void> {
  const reader = ReaderProcess.startSpare(own.path);
  const { identities, layout } = await placeState(own, "watch");
  const identity = await identities.current();
  if (identity) await reader.call("preload", layout.timeline(identity.timeline));
}

function kindOf(paths: FolderOptions["paths"]): Kind {
  return {
    kind: KIND,
    lockFile: false,
    holds: () => true,
    async startBuild(place, path, signal) {
      const { Build } = await import("./restore/build.js");
      const selection =
        paths && (await (await import("./restore/selection.js")).selectionOf(paths));
      return new Build(place, path, selection, signal);
    },
  };
}

/** A link at the top is followed, since an app's uploads are often reached through one. */
function topOf(path: string): string {
  if (typeof path !== "string" || /^$|\0|^\w+:\/\//.test(path))
    throw new StillOpenError(
      "INVALID_ARGUMENT",
      "folder() takes the path of a folder on this machine.",
    );
  try {
    return realPathOf(resolve(path));
  } catch (error) {
    throw diskError(error, path);
  }
}

function checkIsFolder({ path }: Place): void {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats?.isDirectory()) return;
  if (stats) {
    throw new StillOpenError("INVALID_ARGUMENT", `${path} is a file, and not a folder.`, {
      hint: "Give the folder that it lies in. For a SQLite database, write sqlite:PATH.",
    });
  }
  throw new StillOpenError("STORE_NOT_FOUND", `There is no folder at ${path}.`, {
    hint: "Check the path. Only a restore creates one.",
  });
}

function onlyForNewFolder(): StillOpenError {
  return new StillOpenError(
    "INVALID_ARGUMENT",
    "paths (--path) is only for a restore to a new folder.",
    {
      hint: "Restore the files to a new folder, and copy them from there. A backup takes exclude (--exclude).",
    },
  );
}
