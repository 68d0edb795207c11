export * from "./state/install.js";
export * from "./state/layout.js";
export * from "./state/set-aside.js";
export * from "./state/sharing.js";
export * from "./subprocess.js";
