import { hasMinio, startAzurite, startMinio } from "@stillopen/test-servers";
import { afterAll, beforeAll, vi } from "vitest";

/** MinIO and Azurite for one file, with this process's environment pointed at them. */
export function useServers() {
  const servers = {};
  beforeAll(async () => {
    [servers.azure, servers.s3] = await Promise.all([
      startAzurite(),
      hasMinio() ? startMinio() : undefined,
    ]);
    for (const [name, value] of Object.entries({ ...servers.azure.env, ...servers.s3?.env })) {
      vi.stubEnv(name, value);
    }
  });
  afterAll(() => Promise.all([servers.azure?.stop(), servers.s3?.stop()]));
  return servers;
}
