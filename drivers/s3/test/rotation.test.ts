import { readFileSync, writeFileSync } from "node:fs";
import { S3Client } from "@aws-sdk/client-s3";
import { Objects } from "@stillopen/objects";
import { startProxy } from "@stillopen/test-servers";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { scratch } from "../../../tools/end-to-end/harness/scratch.js";
import { errorReply, failure, setEnv } from "../../../tools/test-servers/test/cloud.ts";
import { s3 } from "../dist/index.js";

const ABSENT = errorReply(404, "NoSuchKey");
const keyOf = ({ headers }) => /Credential=(\w+)/.exec(headers.authorization)?.[1];
const profileWith = (id) => `[default]\naws_access_key_id=${id}\naws_secret_access_key=secret\n`;
const read = (driver) => new Objects(driver).read("x");

let server: Awaited<ReturnType<typeof startProxy>>;
let path: (name: string) => string;

/** From now on the scripted server takes only this key. As STS, it grants the key that a token names. */
function admitOnly(id, refusal = errorReply(403, "InvalidAccessKeyId")) {
  server.setRule((request) => {
    if (request.method !== "POST") return keyOf(request) === id ? ABSENT : refusal;
    const body = `<AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials>
      <AccessKeyId>${readFileSync(path("token"))}</AccessKeyId><SecretAccessKey>s</SecretAccessKey>
      <SessionToken>t</SessionToken><Expiration>2999-01-01T00:00:00Z</Expiration>
      </Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>`;
    return { type: "answer", status: 200, body };
  });
}

beforeEach(async () => {
  server = await startProxy("http://127.0.0.1:1");
  onTestFinished(server.stop);
  path = scratch();
  const inherited = Object.keys(process.env).filter((name) => name.startsWith("AWS_"));
  setEnv({
    ...Object.fromEntries(inherited.map((name) => [name, undefined])),
    AWS_EC2_METADATA_DISABLED: "true",
    AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: "true",
    AWS_ENDPOINT_URL: server.endpoint,
    AWS_REGION: "us-east-1",
    AWS_CONFIG_FILE: path("config"),
    AWS_SHARED_CREDENTIALS_FILE: path("credentials"),
  });
});
afterEach(() => vi.unstubAllEnvs());

const inEnvironment = (id) => setEnv({ AWS_ACCESS_KEY_ID: id, AWS_SECRET_ACCESS_KEY: "secret" });
const inFile = (id) => writeFileSync(path("credentials"), profileWith(id));
function fromProcess(id) {
  const keys = { Version: 1, AccessKeyId: id, SecretAccessKey: "secret" };
  writeFileSync(path("keys"), JSON.stringify(keys));
  writeFileSync(path("config"), `[default]\ncredential_process = cat ${path("keys")}\n`);
}
function byTokenFile(id) {
  writeFileSync(path("token"), id);
  const role = "arn:aws:iam::123456789012:role/backup";
  setEnv({ AWS_WEB_IDENTITY_TOKEN_FILE: path("token"), AWS_ROLE_ARN: role });
}
const withClient = (settings) => ({
  client: new S3Client({ forcePathStyle: true, maxAttempts: 1, ...settings }),
});
const provider = async () => ({
  accessKeyId: readFileSync(path("id"), "utf8"),
  secretAccessKey: "secret",
});

test.each([
  ["the environment", inEnvironment],
  ["the credentials file", inFile],
  ["a credential process", fromProcess],
  ["a web identity's token file", byTokenFile],
  ["the file, behind an own client", inFile, () => withClient({})],
  ["a process, behind an own client", fromProcess, () => withClient({})],
  [
    "an own provider",
    (id) => writeFileSync(path("id"), id),
    () => withClient({ credentials: provider }),
  ],
])("new keys are taken up from %s", async (_, issue, options = () => ({})) => {
  issue("key0");
  const driver = s3("s3://bucket", options());
  for (const id of ["key0", "key1", "key2"]) {
    issue(id);
    admitOnly(id);
    expect(await Promise.all([read(driver), read(driver)])).toEqual([undefined, undefined]);
    expect(keyOf(server.requests.at(-1))).toBe(id);
  }
});

test("keys that are written a few tries after the old ones stopped are still in time", async () => {
  inFile("old");
  admitOnly("old");
  const driver = s3("s3://bucket");
  await read(driver);
  server.reset();
  server.setRule((request) => {
    if (server.count() === 2) inFile("new");
    return keyOf(request) === "new" ? ABSENT : errorReply(400, "ExpiredToken");
  });
  expect(await read(driver)).toBeUndefined();
  expect(server.requests.map(keyOf)).toEqual(["old", "old", "new"]);
});

test("after a plain denial the file is read again for the next call", async () => {
  inFile("old");
  admitOnly("new", errorReply(403, "AccessDenied"));
  const driver = s3("s3://bucket");
  await failure(read(driver), "ACCESS_DENIED");
  inFile("new");
  expect(await read(driver)).toBeUndefined();
});

test("wrong keys fail after two requests, and another endpoint's are never sent", async () => {
  inEnvironment("wrong");
  admitOnly("other");
  const driver = s3("s3://bucket");
  inEnvironment("other");
  setEnv({ AWS_ENDPOINT_URL: "http://127.0.0.1:1" });
  const { message } = await failure(read(driver), "BAD_CREDENTIALS");
  expect(message).toMatch(/^Cannot read .*the credentials were refused/);
  expect(server.requests.map(keyOf)).toEqual(["wrong", "wrong"]);
});
