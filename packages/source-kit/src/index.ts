export * from "./snapshot/define-source.js";
export type * from "./snapshot/engine.js";
export { countChange } from "./snapshot/records.js";
export * from "./state/install.js";
export * from "./state/layout.js";
export * from "./state/set-aside.js";
export * from "./state/sharing.js";
export * from "./subprocess.js";
