// For StillOpen's other packages. It can change in any release.
import "./api/commit-reader.js";

export { storeEntries } from "./api/open-store.js";
export { Past } from "./api/past.js";
export type { OlderLog } from "./api/past-commits.js";
export { changesTo } from "./api/record-history.js";
export * from "./backup/adapters.js";
export * from "./encoding/checks.js";
export { encodeKey, keyText } from "./encoding/keys.js";
