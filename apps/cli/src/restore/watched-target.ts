import { isStillOpenError, type RestoreTarget } from "@stillopen/core";
import { EXIT, failureOf } from "../failure.js";

/** Refusals that come before the first write. Any other failure to open a writer may follow one. */
const REFUSALS = [
  "NOT_EMPTY",
  "WRONG_PAIRING",
  "UNSUPPORTED",
  "BAD_CREDENTIALS",
  "ACCESS_DENIED",
  "BUCKET_NOT_FOUND",
] as const;

/** Runs a restore. If it fails after it began to write, the failure says so and exits with 3. */
export async function watchTarget<T>(
  target: RestoreTarget,
  restore: (watched: RestoreTarget) => Promise<T>,
): Promise<T> {
  let began = false;
  const openWriter: RestoreTarget["openWriter"] = (...given) => {
    began = true;
    return target.openWriter(...given).catch((error: unknown) => {
      began = !isStillOpenError(error, ...REFUSALS);
      throw error;
    });
  };
  try {
    const {
      kind,
      location,
      encrypted = false,
      explainNotEmpty,
      openReplacement,
      openRefresher,
      asSource,
    } = target;
    return await restore({
      kind,
      location,
      encrypted,
      inspect: () => target.inspect(),
      openWriter,
      ...(explainNotEmpty && { explainNotEmpty: explainNotEmpty.bind(target) }),
      ...(openReplacement && { openReplacement: openReplacement.bind(target) }),
      ...(openRefresher && { openRefresher: openRefresher.bind(target) }),
      ...(asSource && { asSource: asSource.bind(target) }),
    });
  } catch (error) {
    // A failure may also come after the target is whole.
    if (!began || (await target.inspect().catch(() => undefined)) === "present") throw error;
    const state = `The restore to ${target.location} is incomplete: it cannot be opened until a restore to it finishes.`;
    throw failureOf(error).leaving(state, { incomplete: true }, EXIT.damaged);
  }
}
