import { StillOpenError } from "@stillopen/core";

/**
 * For a call that takes no options: `put(key, value, { ttl })` must not pass for having worked.
 * Other surplus arguments are let through, since `map` and event emitters add their own.
 */
export function refuseOptions(call: string, surplus: readonly unknown[]): void {
  const [options] = surplus;
  if (!options || Object.getPrototypeOf(options) !== Object.prototype) return;
  const [name] = Object.keys(options);
  if (name === undefined) return;
  throw new StillOpenError("INVALID_ARGUMENT", `${call} has no option "${name}".`, {
    hint: "It takes no options.",
  });
}
