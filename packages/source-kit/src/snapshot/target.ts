import { existsSync, renameSync, statSync } from "node:fs";
import { dirname } from "node:path";
import {
  type Ancestry,
  type Coordinator,
  type Replacement,
  type State,
  StillOpenError,
  type TargetWriter,
  type WriterOptions,
} from "@stillopen/core";
import { hasCode } from "@stillopen/driver-local/internal";
import { randomId } from "@stillopen/objects";
import { copyAccess } from "../files/access.js";
import { syncTree } from "../files/tree.js";
import { existsAlready, install, inTurn } from "../state/install.js";
import { Build, failedCheck } from "./build.js";
import type { Place } from "./place.js";
import { settle, swapIn, takeCharge } from "./swap.js";

/** A restore to a path that has no database. */
export async function openWriter<Db>(
  place: Place<Db>,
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
  checkMovable(place);
  const coordinator = await takeCharge(place, signal);
  const close = (): Promise<void> => leave(place, coordinator);
  try {
    await checkAbsent();
    const writer = await openStagingWriter(place, signal, options);
    return {
      ...writer,
      async finish(state, ancestry) {
        const timeline = await writer.finish(state, ancestry);
        const adopt = async (): Promise<void> => void (await settle(place));
        await place.guarded(() => install(layout, coordinator, { place: moveIn, adopt }));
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
export async function openReplacement<Db>(place: Place<Db>): Promise<Replacement> {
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
  checkMovable(place);
  const coordinator = await takeCharge(place);
  let unlock: (() => void) | undefined;
  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => (closing ??= leave(place, coordinator).finally(unlock));
  try {
    const identity = await identities.current();
    unlock = place.lock();

    async function swap(): Promise<string> {
      let setAside: string | undefined;
      // For files that were copied here, so that their state is set aside with them.
      if (identity) await inTurn(coordinator, () => identities.save(identity));
      await install(layout, coordinator, {
        place(restored) {
          copyAccess(place.path, restored);
          swapIn(layout);
        },
        async adopt() {
          setAside = await settle(place);
        },
      });
      await close();
      return setAside as string;
    }

    const unsaved = `${location} has no log, so what was written after its last backup is only in the files that are set aside.`;
    return {
      logs: {
        location,
        timeline: identity?.timeline ?? randomId(),
        async *log() {},
        close: async () => {},
      },
      openWriter: (signal, options) =>
        place.guarded(() => openStagingWriter(place, signal, options, [unsaved])),
      swap: () => place.guarded(swap),
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}

/** Builds a database in the state folder. `finish` checks it, and leaves it there with its identity. */
async function openStagingWriter<Db>(
  place: Place<Db>,
  signal: AbortSignal | undefined,
  { unchecked }: WriterOptions = {},
  warnings: string[] = [],
): Promise<TargetWriter> {
  const path = place.layout.restoredFile;
  const build = await Build.start(place, path, signal);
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
    if (!place.engine.managesFiles) await syncTree(path);
    const timeline = randomId();
    await place.identities.stage({ ...state.point, timeline, ancestry });
    isKept = true;
    return timeline;
  }

  return {
    load: (block) => build.load(block),
    finish: (state, ancestry) => place.guarded(() => finish(state, ancestry)),
    warnings: () => warnings,
    close: () => place.guarded(() => (isKept ? undefined : build.discard())),
  };
}

/** What cannot be tidied now is tidied by the next restore, or backup by path. */
async function leave<Db>(place: Place<Db>, coordinator: Coordinator): Promise<void> {
  await inTurn(coordinator, () => settle(place)).catch(() => {});
  await coordinator.close();
}

function checkMovable<Db>({ path }: Place<Db>): void {
  if (!existsSync(path) || statSync(path).dev === statSync(dirname(path)).dev) return;
  throw new StillOpenError(
    "UNSUPPORTED",
    `${path} is a mount point, so no restored folder can take its place.`,
    {
      hint: "Keep the database in a folder within the volume. Nothing was changed.",
    },
  );
}

export function holdsOtherFiles<Db>({ path, engine }: Place<Db>): StillOpenError {
  return new StillOpenError(
    "NOT_EMPTY",
    `${path} holds something that is not a database of kind "${engine.kind}".`,
    {
      hint: "Check the path, or move that away. Nothing was changed.",
    },
  );
}
