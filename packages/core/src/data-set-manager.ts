import type { BackupRequest, Participant } from "./contracts/participant.js";
import { messageOf, StillOpenError, throwIfAborted } from "./errors.js";
import type { LongCallOptions } from "./progress.js";

export interface GatherOptions extends LongCallOptions {
  /** How long to wait for a participant that has no stand-in, before the backup fails. */
  readonly answerTimeoutMs: number;
  /** How long to wait for one that has, before its stand-in does the work. */
  readonly standInAfterMs: number;
  /** Resolves after `ms`, or as soon as `signal` aborts. */
  readonly wait: (ms: number, signal: AbortSignal) => Promise<void>;
}

/**
 * The data set manager: relays a backup's request to every participant, and resolves once storage
 * holds every change up to the Recovery Time and every log can be read from there.
 */
export async function gatherAnswers(
  participants: readonly Participant[],
  request: Omit<BackupRequest, "signal">,
  options: GatherOptions,
): Promise<void> {
  const over = new AbortController();
  const signal = options.signal ? AbortSignal.any([options.signal, over.signal]) : over.signal;
  try {
    await Promise.all(participants.map((each) => ask(each, { ...request, signal }, options)));
  } finally {
    over.abort();
  }
}

async function ask(
  participant: Participant,
  request: BackupRequest,
  { onProgress, wait, answerTimeoutMs, standInAfterMs }: GatherOptions,
): Promise<void> {
  const { name } = participant;
  const over = new AbortController();
  const asked = { ...request, signal: AbortSignal.any([request.signal, over.signal]) };
  const answer = async (): Promise<true> => {
    await participant.writeTieUps(asked);
    throwIfAborted(asked.signal);
    await onProgress?.({ step: "tie-ups", participant: name });
    await participant.writeBack(asked);
    return true;
  };
  const patienceMs = participant.standIn ? standInAfterMs : answerTimeoutMs;
  let failure: unknown;
  const answered = await Promise.race([answer(), wait(patienceMs, asked.signal)]).catch((error) => {
    failure = error;
  });
  over.abort();
  throwIfAborted(request.signal);

  if (answered) {
    await onProgress?.({ step: "answer", participant: name });
  } else if (participant.standIn) {
    await participant.standIn(request);
    await onProgress?.({ step: "stand-in", participant: name });
  } else {
    const what = failure ? `failed: ${messageOf(failure)}` : `did not answer in ${patienceMs} ms.`;
    throw new StillOpenError("NO_ANSWER", `Participant ${JSON.stringify(name)} ${what}`, {
      cause: failure,
      hint: "Nothing was published. Check that participant, or raise answerTimeoutMs.",
      details: { participant: name },
    });
  }
}
