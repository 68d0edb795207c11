import { existsSync, renameSync } from "node:fs";
import {
  type Ancestry,
  type Coordinator,
  type Replacement,
  type RestoreTarget,
  type State,
  StillOpenError,
  type TargetWriter,
  type WriterOptions,
} from "@stillopen/core";
import { hasCode } from "@stillopen/driver-local/internal";
import { randomId } from "@stillopen/objects";
import { copyAccess } from "../files/access.js";
import { isMountPoint } from "../files/volume.js";
import { existsAlready, install, inTurn, RESTORE_LEASE } from "../state/install.js";
import { failedCheck } from "./builder.js";
import {
  checkCanEmpty,
  checkHasNoMount,
  clearBuilds,
  fill,
  startFilling,
  tidyBuilds,
} from "./fill.js";
import type { Place } from "./place.js";
import { settle, swapIn, takeCharge } from "./swap.js";

export type PlaceTarget = Required<
  Pick<
    RestoreTarget,
    "kind" | "location" | "inspect" | "explainNotEmpty" | "openWriter" | "openReplacement"
  >
>;

interface StagingWriter extends TargetWriter {
  /** The one that `finish` gives the result. */
  readonly timeline: string;
  installed(): void;
}

/** A restore target that builds a database in its state folder, and renames it into place. */
export function targetAt(place: Place): PlaceTarget {
  const inspect: PlaceTarget["inspect"] = () => place.guarded(() => place.inspect());
  return {
    kind: place.engine.kind,
    location: place.location,
    inspect,
    explainNotEmpty: async () =>
      (await inspect()) === "occupied" ? holdsOtherFiles(place) : existsAlready(place.layout),
    openWriter: (signal, options) => place.guarded(() => openWriter(place, signal, options)),
    openReplacement: () => place.guarded(() => openReplacement(place)),
  };
}

/** A restore to a path that has no database. */
async function openWriter(
  place: Place,
  signal?: AbortSignal,
  options?: WriterOptions,
): Promise<TargetWriter> {
  const { layout } = place;
  const checkAbsent = async (): Promise<void> => {
    if ((await place.inspect()) !== "absent") throw existsAlready(layout);
  };
  const moveIn = (restored: string): void => {
    try {
      if (existsSync(place.path)) copyAccess(place.path, restored);
      // A folder takes the place of an empty one only, so never of a database that an app has just created.
      renameSync(restored, place.path);
    } catch (error) {
      throw hasCode(error, "ENOTEMPTY") || hasCode(error, "EEXIST") ? existsAlready(layout) : error;
    }
  };
  await checkAbsent();
  if (!place.isFilled) checkMovable(place);
  const coordinator = await takeCharge(place, signal);
  const close = (): Promise<void> => leave(place, coordinator);
  try {
    await checkAbsent();
    if (place.isFilled) clearBuilds(place.path);
    const writer = await openStagingWriter(place, signal, options);
    return {
      ...writer,
      async finish(state, ancestry) {
        const timeline = await writer.finish(state, ancestry);
        const adopt = async (): Promise<void> => {
          await fill(place);
          writer.installed();
          await settle(place);
        };
        if (place.isFilled) await place.guarded(checkAbsent);
        const put = place.isFilled ? () => startFilling(place, timeline, false) : moveIn;
        await place.guarded(() => install(layout, coordinator, { place: put, adopt }));
        return timeline;
      },
      close: () => writer.close().finally(close),
    };
  } catch (error) {
    await close();
    throw error;
  }
}

/** Locks a database against opening, and lets another be restored beside it and take its place. */
async function openReplacement(place: Place): Promise<Replacement> {
  const { layout, identities, location, engine } = place;
  if (engine.lockFile === undefined) {
    throw new StillOpenError(
      "UNSUPPORTED",
      `Nothing shows whether ${location} is in use, so it cannot be replaced.`,
      {
        hint: "Restore to a new path, and move that into place while the app is stopped.",
      },
    );
  }
  // A folder that has never held a database of ours is more likely a mistyped path than a ruin.
  if ((await place.inspect()) !== "present" && !(await identities.current()))
    throw holdsOtherFiles(place);
  checkCanSetAside(place);
  const coordinator = await takeCharge(place);
  let writer: StagingWriter | undefined;
  let unlock: (() => void) | undefined;
  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => (closing ??= leave(place, coordinator).finally(unlock));
  try {
    const identity = await identities.current();
    // Whoever protects it, or backs it up, would go on with the files that are set aside.
    if ((await coordinator.holders()).some(({ name }) => name !== RESTORE_LEASE))
      throw place.inUse();
    unlock = place.lock();

    async function swap(): Promise<string> {
      let setAside: string | undefined;
      // For files that were copied here, so that their state is set aside with them.
      if (identity) await inTurn(coordinator, () => identities.save(identity));
      await install(layout, coordinator, {
        place(restored) {
          checkCanSetAside(place);
          if (place.isFilled) {
            startFilling(place, writer?.timeline as string, true);
          } else {
            copyAccess(place.path, restored);
            swapIn(layout);
          }
        },
        async adopt() {
          setAside = await fill(place);
          writer?.installed();
          setAside = (await settle(place)) ?? setAside;
        },
      });
      await close();
      return setAside as string;
    }

    const unsaved = `What was written to ${location} after its last restore point is only in the files that are set aside.`;
    return {
      logs: {
        location,
        timeline: identity?.timeline ?? randomId(),
        async *log() {},
        close: async () => {},
      },
      async openWriter(signal, options) {
        if (place.isFilled) await place.guarded(() => clearBuilds(place.path));
        writer = await place.guarded(() => openStagingWriter(place, signal, options, [unsaved]));
        return writer;
      },
      swap: () => place.guarded(swap),
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}

/** Builds a database in the state folder. `finish` checks it, and leaves it there with its identity. */
async function openStagingWriter(
  place: Place,
  signal: AbortSignal | undefined,
  { unchecked }: WriterOptions = {},
  warnings: string[] = [],
): Promise<StagingWriter> {
  const path = place.layout.restoredFile;
  const build = await place.engine.startBuild(place, path, signal);
  const timeline = randomId();
  let isKept = false;

  async function finish(state: State, ancestry: Ancestry): Promise<string> {
    const problem = await build.check(state);
    if (problem !== undefined) {
      const hint =
        "Restore an earlier point, or install this one all the same with unchecked (--unchecked).";
      const failure = failedCheck(state, problem, hint);
      if (!unchecked) throw failure;
      warnings.push(`${failure.message} It was installed all the same.`);
    }
    await build.sync();
    await place.identities.stage({ ...state.point, timeline, ancestry });
    await build.remember?.(place.layout.timeline(timeline));
    isKept = true;
    return timeline;
  }

  return {
    ...place.loaderOf(build),
    timeline,
    installed: () => build.installed?.(),
    kept: () => build.kept,
    finish: (state, ancestry) => place.guarded(() => finish(state, ancestry)),
    warnings: () => [...warnings, ...(build.warnings ?? [])],
    close: () => place.guarded(() => (isKept ? undefined : build.discard())),
  };
}

/** What cannot be tidied now is tidied by the next restore, or backup by path. */
async function leave(place: Place, coordinator: Coordinator): Promise<void> {
  await inTurn(coordinator, () => settle(place)).catch(() => {});
  if (place.isFilled) tidyBuilds(place.path);
  await coordinator.close();
}

function checkCanSetAside(place: Place): void {
  checkHasNoMount(place.path);
  if (place.isFilled) checkCanEmpty(place.path);
  else checkMovable(place);
}

function checkMovable({ path }: Place): void {
  if (!existsSync(path) || !isMountPoint(path)) return;
  throw new StillOpenError(
    "UNSUPPORTED",
    `${path} is a mount point, so no restored folder can take its place.`,
    {
      hint: "Use a folder within the volume. Nothing was changed.",
    },
  );
}

function holdsOtherFiles({ path, engine }: Place): StillOpenError {
  return new StillOpenError(
    "NOT_EMPTY",
    `${path} holds something that is not a database of kind "${engine.kind}".`,
    {
      hint: "Check the path, or move that away. Nothing was changed.",
    },
  );
}
