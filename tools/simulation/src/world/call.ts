import { crc32 } from "node:zlib";
import { kernel, type Process } from "../kernel.js";

/** One call on a driver, as a device sees it. */
export interface Call<T> {
  readonly verb: string;
  readonly name: string;
  readonly writes?: boolean;
  readonly bytes?: Uint8Array;
  /** Runs at one instant between the call and its reply. */
  effect(): T;
}

export type Outcome<T> = { readonly value: T } | { readonly error: unknown };

/** For a process that will never run again. */
export const never = <T>(): Promise<T> => new Promise(() => {});

export function perform<T>(process: Process, place: string, call: Call<T>): Outcome<T> {
  let outcome: Outcome<T>;
  try {
    outcome = { value: call.effect() };
  } catch (error) {
    outcome = { error };
  }
  if (kernel.trace) {
    const sent = call.bytes ? ` ${describe(call.bytes)}` : "";
    const result = describe("error" in outcome ? outcome.error : outcome.value);
    kernel.note(process, `${place}: ${call.verb} ${call.name}${sent} -> ${result}`);
  }
  return outcome;
}

export function unwrap<T>(outcome: Outcome<T>): T {
  if ("error" in outcome) throw outcome.error;
  return outcome.value;
}

function describe(value: unknown): string {
  if (value instanceof Uint8Array) return `${value.length} bytes #${crc32(value).toString(16)}`;
  if (value instanceof Error) return value.message;
  if (Array.isArray(value)) return `${value.length} items`;
  return JSON.stringify(value) ?? "nothing";
}
