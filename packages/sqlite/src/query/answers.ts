import type { StillOpenError } from "@stillopen/core";
import type { Answer, Call } from "./calls.js";

/** The other end of a `Caller`. */
export function answerOf(
  service: () => object,
  { id, method, parameters }: Call,
  explain: (error: unknown) => StillOpenError,
): Answer {
  try {
    const target = service();
    return { id, result: Reflect.apply(Reflect.get(target, method), target, parameters) };
  } catch (error) {
    const { code, message, hint, details } = explain(error);
    return { id, failure: { code, message, hint, details } };
  }
}
