import dns from "node:dns";
import { startGateway } from "@stillopen/test-servers";
import { afterAll, afterEach, beforeAll, beforeEach, vi } from "vitest";
import { setEnv } from "../../../test-servers/test/cloud.ts";

/** The stand-ins behind a proxy on loopback. No host name resolves, so nothing can reach a real provider. */
export function useGateway(standIns) {
  const scene = {};
  beforeAll(async () => {
    scene.gateway = await startGateway(standIns);
  });
  beforeEach(() => {
    const { lookup } = dns;
    vi.spyOn(dns, "lookup").mockImplementation((host, ...rest) =>
      host === "127.0.0.1"
        ? lookup(host, ...rest)
        : process.nextTick(rest.at(-1), Object.assign(new Error(host), { code: "ENOTFOUND" })),
    );
    const inherited = Object.keys(process.env).filter((name) =>
      /^(AWS_|GS_|AZURE_)|_proxy$/i.test(name),
    );
    const { gateway } = scene;
    gateway.refusal = undefined;
    gateway.hosts.clear();
    setEnv({
      ...Object.fromEntries(inherited.map((name) => [name, undefined])),
      AWS_EC2_METADATA_DISABLED: "true",
      AWS_CONFIG_FILE: `${gateway.caFile}.none`,
      AWS_SHARED_CREDENTIALS_FILE: `${gateway.caFile}.none`,
      AWS_REGION: "eu-west-1",
      HTTPS_PROXY: gateway.proxy,
      AWS_CA_BUNDLE: gateway.caFile,
      REQUESTS_CA_BUNDLE: gateway.caFile,
      AZURE_STORAGE_ACCOUNT: "account",
      AZURE_STORAGE_KEY: "a2V5",
    });
  });
  afterEach(() => {
    vi.unstubAllEnvs();
    vi.restoreAllMocks();
  });
  afterAll(() => scene.gateway?.stop());
  return scene;
}

export const keysOf = ({ keys }, prefix = "AWS_") => ({
  [`${prefix}ACCESS_KEY_ID`]: keys.accessKeyId,
  [`${prefix}SECRET_ACCESS_KEY`]: keys.secretAccessKey,
});

/** A time that is after all that has been written, and before all that will be. */
export async function moment() {
  const time = Date.now() + 2;
  await vi.waitUntil(() => Date.now() > time + 2, { interval: 1, timeout: 60_000 });
  return time;
}
