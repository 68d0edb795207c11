import { type BackupRequest, isStillOpenError, type Participant } from "@stillopen/core";
import { wait } from "@stillopen/objects/internal";
import type { Engine } from "../updater/engine.js";
import { type Present, whoIsPresent } from "../updater/presence.js";

// The request itself is a record in the log. This hint wakes updaters that are not reading it.
const TOPIC = "request";
const POLL_MS = { exclusiveTurns: 5, otherwise: 250 };

/** An updater that answers backup requests. */
export interface Answerer {
  readonly name: string;
  /** Has it look for a request at this position now. Resolves when it has done what it can. */
  wake(recoveryTime: number): Promise<void>;
  stop(): Promise<void>;
}

/** The updater's side. */
export function answerRequests(engine: Engine): Answerer {
  const { coordinator } = engine.parts;
  const stop = new AbortController();
  let answered = engine.replica.head.position;
  let answering: Promise<void> = Promise.resolve();

  async function answer(told: number): Promise<void> {
    const recoveryTime = Math.max(
      told,
      Number((await coordinator.peek(TOPIC)) ?? 0),
      engine.replica.lastRequest,
    );
    if (recoveryTime <= answered) return;
    // Reading the request record is what renews the tie-ups.
    (await engine.view()).release();
    if (engine.replica.head.position < recoveryTime) return;
    answered = recoveryTime;
    await engine.presence?.announce({ tiedUp: recoveryTime });
    await engine.writeBack.through(recoveryTime, stop.signal);
    await engine.presence?.announce({ answered: recoveryTime });
  }

  const wake = (told: number): Promise<void> => {
    // If this fails, the data set manager does the work instead.
    if (!stop.signal.aborted) answering = answering.then(() => answer(told)).catch(() => {});
    return answering;
  };
  const unwatch = coordinator.watch(TOPIC, () => void wake(0));
  engine.replica.onRequest = () => void wake(0);
  return {
    name: engine.name,
    wake,
    stop() {
      stop.abort();
      unwatch();
      return answering;
    },
  };
}

/** The data set manager's side: the store's updaters, as participants in a backup. */
export async function updatersAsParticipants(
  engine: Engine,
  recoveryTime: number,
  own: Answerer | undefined,
): Promise<Participant[]> {
  const { coordinator } = engine.parts;
  await coordinator.post(TOPIC, String(recoveryTime)).catch((error) => {
    // An updater that is not woken gets a stand-in.
    if (!isStillOpenError(error, "DISK_FULL")) throw error;
  });
  const pollMs = coordinator.exclusiveTurns ? POLL_MS.exclusiveTurns : POLL_MS.otherwise;
  // Any write-back covers everyone's changes, and each segment has the tie-ups for its records.
  const standIn = ({ signal }: BackupRequest): Promise<void> =>
    engine.writeBack.through(recoveryTime, signal);

  async function until(
    { signal }: BackupRequest,
    name: string,
    step: "tiedUp" | "answered",
  ): Promise<void> {
    // Across hosts nothing wakes an idle updater, unless it is the handle that is being backed up.
    if (name === own?.name && !coordinator.exclusiveTurns) await own.wake(recoveryTime);
    while (!signal.aborted) {
      const updater = (await whoIsPresent(coordinator)).find((each) => each.name === name);
      if (!updater) throw new Error("It has closed the store, or died.");
      if (updater[step] >= recoveryTime) return;
      await wait(pollMs, signal);
    }
    throw new Error("It is silent.");
  }

  const participantFor = ({ name }: Present): Participant => ({
    name,
    writeTieUps: (request) => until(request, name, "tiedUp"),
    writeBack: (request) => until(request, name, "answered"),
    standIn,
  });
  const updaters = (await whoIsPresent(coordinator)).filter(({ role }) => role === "updater");
  if (updaters.length > 0) return updaters.map(participantFor);
  const nobody = (): never => {
    throw new Error("No updater has the store open.");
  };
  return [{ name: "closed updaters", writeTieUps: nobody, writeBack: nobody, standIn }];
}
