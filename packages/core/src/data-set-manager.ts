import type { BackupRequest, Participant } from "./contracts/participant.js";
import { isStillOpenError, messageOf, StillOpenError, throwIfAborted } from "./errors.js";
import type { LongCallOptions } from "./progress.js";

const LONGEST_WAIT_MS = 24 * 60 * 60_000;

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
  options: GatherOptions,
): Promise<void> {
  const { onProgress, answerTimeoutMs, standInAfterMs } = options;
  const { name, standIn } = participant;
  const patienceMs = standIn ? standInAfterMs : answerTimeoutMs;
  let trouble = await within(patienceMs, (each) => participant.writeTieUps(each), request, options);
  if (!trouble) {
    await onProgress?.({ step: "tie-ups", participant: name });
    trouble = await within(patienceMs, (each) => participant.writeBack(each), request, options);
  }
  if (!trouble) return void (await onProgress?.({ step: "answer", participant: name }));

  // A stand-in may have a whole buffer to write, or a hold to wait out.
  if (standIn)
    trouble = await within(
      LONGEST_WAIT_MS,
      (each) => standIn.call(participant, each),
      request,
      options,
    );
  if (!trouble) return void (await onProgress?.({ step: "stand-in", participant: name }));
  if (standIn && isStillOpenError(trouble.cause)) throw trouble.cause;
  throw new StillOpenError("NO_ANSWER", `Participant ${JSON.stringify(name)} ${trouble.what}`, {
    cause: trouble.cause,
    hint: "Nothing was published. Check that participant, or raise answerTimeoutMs.",
    details: { participant: name },
  });
}

/** Runs one step of a participant's. Returns what went wrong, if anything did. */
async function within(
  ms: number,
  step: (request: BackupRequest) => unknown,
  request: BackupRequest,
  { wait }: GatherOptions,
): Promise<{ what: string; cause?: unknown } | undefined> {
  throwIfAborted(request.signal);
  const over = new AbortController();
  const signal = AbortSignal.any([request.signal, over.signal]);
  const done = (async () => void (await step({ ...request, signal })))();
  const silence = wait(ms, signal).then(() => ({ what: `did not answer in ${ms} ms.` }));
  const trouble = await Promise.race([done, silence]).catch((cause) => ({
    what: `failed: ${messageOf(cause)}`,
    cause,
  }));
  over.abort();
  throwIfAborted(request.signal);
  return trouble;
}
