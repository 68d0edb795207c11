import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import {
  type Driver,
  isDriver,
  type ObjectStore,
  type RequestOptions,
  StillOpenError,
  throwIfAborted,
} from "@stillopen/core";
import { collect } from "../collect.js";
import { type Call, errorFor, type Fault, type FaultRule, fits, type Method } from "./fault.js";

/** The same place, with the faults that the rule asks for. Native parts pass through untouched. */
export function withFaults(driver: Driver, rule: FaultRule): Driver;
export function withFaults(objects: ObjectStore, rule: FaultRule): ObjectStore;
export function withFaults(inner: Driver | ObjectStore, rule: FaultRule): Driver | ObjectStore {
  if (!isDriver(inner)) return faultyObjects(inner, rule);
  const under = inner.under?.bind(inner);
  // Spreading the driver would lose the methods of one that is a class.
  return {
    location: inner.location,
    remote: inner.remote,
    objects: faultyObjects(inner.objects, rule),
    ...(under && { under: (folder) => withFaults(under(folder), rule) }),
    ...(inner.move && { move: inner.move.bind(inner) }),
    ...(inner.fingerprint && { fingerprint: inner.fingerprint.bind(inner) }),
    ...(inner.openStorage && { openStorage: inner.openStorage.bind(inner) }),
    ...(inner.openLogSink && { openLogSink: inner.openLogSink.bind(inner) }),
    ...(inner.measureLog && { measureLog: inner.measureLog.bind(inner) }),
    ...(inner.openCoordinator && { openCoordinator: inner.openCoordinator.bind(inner) }),
  };
}

function faultyObjects(inner: ObjectStore, rule: FaultRule): ObjectStore {
  return {
    async create(name, bytes, options) {
      const plan = await planFor(rule, "create", [name], options);
      if (plan.fault?.kind === "drop-write") return "created";
      if (plan.fault?.kind === "ignore-condition") {
        while ((await inner.create(name, bytes, options)) === "exists") {
          await inner.delete([name], options);
        }
        return "created";
      }
      // A caller that has given up may reuse its buffer.
      const sent = plan.fault?.kind === "land-late" ? new Uint8Array(bytes) : bytes;
      return carryOut(plan, options, (given) => inner.create(name, sent, given));
    },
    async read(name, options) {
      const plan = await planFor(rule, "read", [name], options);
      const bytes = await carryOut(plan, options, () => inner.read(name, options));
      return bytes && spoil(bytes, plan.fault);
    },
    async stat(name, options) {
      const plan = await planFor(rule, "stat", [name], options);
      return carryOut(plan, options, () => inner.stat(name, options));
    },
    async *list(prefix, options) {
      const plan = await planFor(rule, "list", [prefix], options);
      const { call, fault } = plan;
      if (!fault) return yield* inner.list(prefix, options);
      const all = await carryOut(plan, options, () => collect(inner.list(prefix, options)));
      if (fault.kind !== "short-list" && fault.kind !== "break-list") return yield* all;
      yield* all.slice(0, fault.keep ?? Math.floor(all.length / 2));
      if (fault.kind === "break-list") throw errorFor(call, fault.error);
    },
    async delete(names, options) {
      const plan = await planFor(rule, "delete", [...names], options);
      return carryOut(plan, options, (given) => inner.delete(plan.call.names, given));
    },
  };
}

interface Plan {
  readonly call: Call;
  readonly fault: Fault | undefined;
}

/** Asks the rule, and plays out the faults that come before the call. */
async function planFor(
  rule: FaultRule,
  method: Method,
  names: readonly string[],
  { signal = new AbortController().signal }: RequestOptions,
): Promise<Plan> {
  const call = { method, name: names[0] ?? "", names };
  const fault = (await rule(call)) || undefined;
  // Ignoring it would let a test pass with no fault injected.
  if (fault && !fits(fault.kind, method)) {
    throw new StillOpenError("INVALID_ARGUMENT", `${method} has no fault "${fault.kind}".`, {
      hint: "Have the rule look at the call's method.",
    });
  }
  if (fault?.kind === "fail") throw errorFor(call, fault.error);
  if (fault?.kind === "stall") {
    if (!signal.aborted) await once(signal, "abort");
    throwIfAborted(signal);
  }
  if (fault?.kind === "delay") {
    await setTimeout(fault.ms, undefined, { signal }).catch(() => throwIfAborted(signal));
  }
  return { call, fault };
}

async function carryOut<T>(
  { call, fault }: Plan,
  options: RequestOptions,
  request: (options: RequestOptions) => Promise<T>,
): Promise<T> {
  if (fault?.kind === "land-late") {
    // The request has left, so the caller's signal no longer reaches it.
    const landing = Promise.allSettled([fault.until]).then(() => request({}));
    void Promise.allSettled([landing]).then(([outcome]) => fault.onLanded?.(outcome));
    throw errorFor(call, fault.error);
  }
  const reply = await request(options);
  if (fault?.kind === "lose-reply") throw errorFor(call, fault.error);
  return reply;
}

function spoil(bytes: Uint8Array, fault: Fault | undefined): Uint8Array {
  const middle = Math.floor(bytes.length / 2);
  if (fault?.kind === "truncate") return bytes.subarray(0, fault.keepBytes ?? middle);
  if (fault?.kind !== "flip-byte" || bytes.length === 0) return bytes;
  const copy = new Uint8Array(bytes);
  const index = (((fault.offset ?? middle) % copy.length) + copy.length) % copy.length;
  copy[index] = ~(copy[index] ?? 0);
  return copy;
}
