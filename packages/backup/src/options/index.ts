// For the command line, which makes its flags of these before it loads the engine.
export { millisecondsOf } from "../duration.js";
export { readTime, type TimeReading } from "../restore/time.js";
export * from "./backup.js";
export * from "./bucket.js";
export type { Flag, Option, OptionsOf } from "./option.js";
export * from "./past.js";
export * from "./protect.js";
export * from "./restore.js";
export * from "./upkeep.js";
