import { startProxy } from "@stillopen/test-servers";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { calls, everyCallFails, failure, setEnv } from "../../../tools/test-servers/test/cloud.ts";
// From the source, because a mock does not reach built packages.
import { azure } from "../src/index.ts";

// The real chain probes a metadata address, so it never runs here.
const identity = vi.hoisted(() => ({ loaded: false, getToken: vi.fn() }));
vi.mock("@azure/identity", () => {
  identity.loaded = true;
  return {
    DefaultAzureCredential: class {
      getToken = identity.getToken;
    },
  };
});

let https: string;
const open = (env = {}) => {
  setEnv(env);
  return azure("az://container").objects;
};

beforeEach(async () => {
  const server = await startProxy("http://127.0.0.1:1");
  onTestFinished(() => server.stop());
  https = server.endpoint.replace("http", "https");
  const inherited = Object.keys(process.env).filter((name) => name.startsWith("AZURE_"));
  setEnv({
    ...Object.fromEntries(inherited.map((name) => [name, undefined])),
    AZURE_TOKEN_CREDENTIALS: "EnvironmentCredential",
    AZURE_STORAGE_ACCOUNT: "account",
    AZURE_STORAGE_SERVICE_ENDPOINT: `${https}/account`,
  });
});
afterEach(() => vi.unstubAllEnvs());

test("the identity library is loaded only when there is no key or SAS", async () => {
  await failure(calls.read(open({ AZURE_STORAGE_KEY: "AAAA" })), "STORAGE_FAILED");
  expect(identity.loaded).toBe(false);

  identity.getToken.mockResolvedValue({ token: "secret", expiresOnTimestamp: Date.now() + 1e7 });
  const error = await failure(calls.read(open({ AZURE_STORAGE_KEY: undefined })), "STORAGE_FAILED");
  expect(error.message).toContain("TLS");
  expect(String(identity.getToken.mock.calls[0][0])).toBe("https://storage.azure.com/.default");
});

test("an identity that gives no token is bad credentials", async () => {
  const real = await vi.importActual("@azure/identity");
  const unavailable = new real.CredentialUnavailableError("secret");
  for (const error of [
    unavailable,
    new real.AggregateAuthenticationError([unavailable], "secret"),
  ]) {
    identity.getToken.mockRejectedValue(error);
    await everyCallFails(open(), "BAD_CREDENTIALS");
  }
});

test("a signal stops the wait for a token", async () => {
  const controller = new AbortController();
  identity.getToken.mockImplementation(() => new Promise(() => controller.abort()));
  await failure(calls.read(open(), { signal: controller.signal }), "ABORTED");
});

test("a token is never sent without TLS", async () => {
  const objects = open({ AZURE_STORAGE_SERVICE_ENDPOINT: https.replace("https", "http") });
  expect((await failure(calls.read(objects), "BAD_CREDENTIALS")).message).toContain("https");
});

test("the real library signs in on this Node, against a scripted authority", async () => {
  const { ClientSecretCredential } = await vi.importActual("@azure/identity");
  const bodyAsText = JSON.stringify({ access_token: "granted", expires_in: 3600 });
  const authority = `${https}/tenant`;
  const discovery = JSON.stringify({
    ...{ issuer: authority, jwks_uri: authority, authorization_endpoint: authority },
    token_endpoint: `${authority}/token`,
  });
  const sendRequest = async (request) => ({
    ...{ request, status: 200, headers: request.headers },
    bodyAsText: request.method === "POST" ? bodyAsText : discovery,
  });
  const options = {
    authorityHost: https,
    disableInstanceDiscovery: true,
    httpClient: { sendRequest },
  };
  const credential = new ClientSecretCredential("tenant", "client", "password", options);
  expect(await credential.getToken("scope/.default")).toMatchObject({ token: "granted" });
});
