export type { Call, Fault, FaultRule, InjectedError } from "./faults/fault.js";
export * from "./faults/random-faults.js";
export * from "./faults/with-faults.js";
export * from "./memory/appending-log.js";
export * from "./memory/coordinator.js";
export * from "./memory/numbered-log.js";
export * from "./memory/objects.js";
export * from "./memory/storage.js";
export type * from "./place.js";
