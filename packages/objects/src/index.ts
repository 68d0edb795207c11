// What the docs name. A driver needs only `objectDriver`.

export {
  BlockCache,
  type Compressor,
  checkConditions,
  type EncryptionOptions,
  Keyring,
  type LocationOptions,
  lookUp,
  ObjectCoordinator,
  ObjectLogSink,
  ObjectStorage,
  Objects,
  type RetryOptions,
  RunWriter,
  randomId,
  ScratchMap,
  scanRuns,
  streamRun,
  Vault,
} from "./internal.js";
export * from "./object-driver.js";
