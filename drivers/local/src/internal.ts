// For StillOpen's other packages. It is no part of the public interface.
export { createFile, makeFolder, makeFolderSync, openOrCreate } from "./files.js";
export { giveTo, type Owner, ownerFor } from "./ownership.js";
