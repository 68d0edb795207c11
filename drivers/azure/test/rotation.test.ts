import { BlobServiceClient } from "@azure/storage-blob";
import { Objects } from "@stillopen/objects";
import { startProxy } from "@stillopen/test-servers";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { errorReply, failure, setEnv } from "../../../tools/test-servers/test/cloud.ts";
import { azure } from "../dist/index.js";

afterEach(() => vi.unstubAllEnvs());

const read = (driver) => new Objects(driver).read("x");

/** A scripted account that takes only the SAS `sig=<admitted>`. */
async function account() {
  const server = await startProxy("http://127.0.0.1:1");
  onTestFinished(server.stop);
  const state = {
    admitted: "",
    signatures: () => server.requests.map(({ path }) => /sig=(\w+)/.exec(path)?.[1]),
    give: (sig, name = "account") =>
      setEnv({
        AZURE_STORAGE_CONNECTION_STRING: `BlobEndpoint=${server.endpoint}/${name};SharedAccessSignature=sig=${sig}`,
      }),
  };
  server.setRule(() =>
    state.signatures().at(-1) === state.admitted
      ? errorReply(404, "BlobNotFound")
      : errorReply(403, "AuthenticationFailed"),
  );
  return state;
}

test("a new SAS in the environment is taken up once the old one is refused", async () => {
  const service = await account();
  service.give("one");
  const driver = azure("az://container");
  for (service.admitted of ["one", "two", "three"]) {
    service.give(service.admitted);
    expect(await read(driver)).toBeUndefined();
  }
  expect(service.signatures()).toEqual(["one", "one", "two", "two", "three"]);
});

test("a wrong SAS fails after two requests, and the driver never moves to another account", async () => {
  const service = await account();
  service.give("wrong");
  const driver = azure("az://container");
  service.admitted = "other";
  service.give("other", "elsewhere");
  await failure(read(driver), "BAD_CREDENTIALS");
  expect(service.signatures()).toEqual(["wrong", "wrong"]);
});

test("an own credential is asked again for a token that is refused before it expires", async () => {
  let current = "one";
  const sent = [];
  const getToken = async () => ({ token: current, expiresOnTimestamp: Date.now() + 1e8 });
  // A token needs TLS, so this stands in for the network.
  async function sendRequest(request) {
    sent.push(request.headers.get("authorization"));
    const admitted = sent.at(-1) === `Bearer ${current}`;
    const headers = request.headers.clone();
    headers.set("x-ms-error-code", admitted ? "BlobNotFound" : "InvalidAuthenticationInfo");
    return { request, status: admitted ? 404 : 401, headers };
  }
  const options = { httpClient: { sendRequest } };
  const client = new BlobServiceClient("https://127.0.0.1:1/account", { getToken }, options);
  const objects = new Objects(azure("az://container", { client }));
  for (current of ["one", "two"]) expect(await objects.sizeOf("x")).toBeUndefined();
  expect(sent).toEqual(["Bearer one", "Bearer one", "Bearer two"]);
});
