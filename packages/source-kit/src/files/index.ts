export {
  createFile,
  diskError,
  hasCode,
  ifPresent,
  makeFolderSync as createFolder,
  openOrCreate,
  swapSync,
  syncData,
  syncFolderSync,
  tryLock,
  unlock,
  withFile,
  writeAt,
} from "@stillopen/driver-local/internal";
export * from "./access.js";
export * from "./disk.js";
export * from "./fingerprint.js";
export * from "./remove-tree.js";
export * from "./room.js";
export { giveTree } from "./tree.js";
export * from "./volume.js";
