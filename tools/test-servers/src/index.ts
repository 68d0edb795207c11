export { startAzurite } from "./azurite.js";
export type { Fault, FaultRule, ProxiedRequest, RequestKind } from "./fault.js";
export { hasMinio, startMinio } from "./minio.js";
export { type FaultProxy, startProxy } from "./proxy.js";
export { type AzureStandIn, azureStandIn } from "./stand-ins/azure.js";
export { type Gateway, startGateway } from "./stand-ins/gateway.js";
export { PROVIDERS } from "./stand-ins/providers.js";
export { type S3StandIn, s3StandIn } from "./stand-ins/s3.js";
export type { TestServer } from "./test-server.js";
