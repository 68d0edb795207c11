export { startAzurite } from "./azurite.js";
export type { Fault, FaultRule, ProxiedRequest, RequestKind } from "./fault.js";
export { hasMinio, startMinio } from "./minio.js";
export { type FaultProxy, startProxy } from "./proxy.js";
export type { TestServer } from "./test-server.js";
