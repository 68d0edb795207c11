// For StillOpen's other packages. It is no part of the public interface.
export { diskError, hasCode, onDisk } from "./disk-error.js";
export {
  createFile,
  ifPresent,
  makeFolder,
  makeFolderSync,
  namesIn,
  openOrCreate,
  syncData,
  syncFolder,
  syncFolderSync,
  withFile,
  writeAt,
} from "./files.js";
export { giveTo, type Owner, ownerFor } from "./ownership.js";

/** LMDB is loaded on demand, so that a repository on disk does not pay for it. */
export const loadLmdb = () => import("./lmdb/storage.js");
export { swapSync, tryLock, unlock } from "./native.js";
