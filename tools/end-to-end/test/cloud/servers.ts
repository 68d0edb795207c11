import { hasMinio, startAzurite, startMinio, startProxy } from "@stillopen/test-servers";
import { afterAll, beforeAll, beforeEach, vi } from "vitest";
import { errorReply, setEnv } from "../../../test-servers/test/cloud.ts";

/** MinIO and Azurite for one file, with this process's environment pointed at them. */
export function useServers() {
  const servers = {};
  beforeAll(async () => {
    [servers.azure, servers.s3] = await Promise.all([
      startAzurite(),
      hasMinio() ? startMinio() : undefined,
    ]);
    setEnv({ ...servers.azure.env, ...servers.s3?.env });
  });
  afterAll(() => Promise.all([servers.azure?.stop(), servers.s3?.stop()]));
  return servers;
}

export const refusal = (status, code) => errorReply(status, code, "<Message>No.</Message>");

/** For `describe.each`. `denial` is how each refuses a request that lacks a permission. */
export const SERVICES = [
  ...(hasMinio()
    ? [{ name: "MinIO", start: startMinio, denial: refusal(403, "AccessDenied") }]
    : []),
  { name: "Azurite", start: startAzurite, denial: refusal(403, "AuthorizationPermissionMismatch") },
];

/** One server for a suite, which this process reaches through a proxy. Each test starts with no rule. */
export function useProxiedServer(start, onStarted) {
  let [server, proxy] = [];
  beforeAll(async () => {
    server = await start();
    proxy = await startProxy(server.endpoint);
    setEnv(server.envThrough(proxy.endpoint));
    onStarted({ server, proxy });
  });
  beforeEach(() => proxy.reset());
  afterAll(async () => {
    vi.unstubAllEnvs();
    await proxy.stop();
    await server.stop();
  });
}
