import { randomUUID } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { backup, compact, openRepository, prune } from "@stillopen/backup";
import { azure } from "@stillopen/driver-azure";
import { checkDriver, lockingSuite, memory, versioningSuite } from "@stillopen/driver-kit";
import { gs, s3 } from "@stillopen/driver-s3";
import { openStore } from "@stillopen/store";
import { azureStandIn, PROVIDERS, s3StandIn } from "@stillopen/test-servers";
import { describe, expect, onTestFinished, test } from "vitest";
import { bytesOf, calls, failure, listed, setEnv } from "../../../test-servers/test/cloud.ts";
import { closing, scratch } from "../../harness/scratch.js";
import { Model } from "../backup/model.js";
import { expectRestore, guarding, PLAIN } from "../unattended/world.js";
import { keysOf, moment, useGateway } from "./scene.js";

const DIRECTORY = "bucket--euw1-az1--x-s3";
const clouds = Object.fromEntries(
  Object.entries(PROVIDERS).map(([name, rules]) => [
    name,
    s3StandIn(rules, name === "directory" ? DIRECTORY : "bucket"),
  ]),
);
const blobs = azureStandIn();
const scene = useGateway([...Object.values(clouds), blobs]);

/** As the docs say to write it: Amazon and Google need no endpoint, and nobody needs a region or a style. */
function driverOf(name, query = "", prefix = randomUUID()) {
  if (name === "azure") return azure(`az://container/${prefix}?${query}`);
  setEnv(keysOf(clouds[name], name === "google" ? "GS_" : "AWS_"));
  if (name === "google") return gs(`gs://bucket/${prefix}?${query}`);
  if (name === "directory") return s3(`s3://${DIRECTORY}/${prefix}?${query}`);
  const endpoint = name === "aws" ? "" : `endpoint=https://${clouds[name].host}`;
  return s3(`s3://bucket/${prefix}?${endpoint}&${query}`);
}
const lastWriteTo = ({ requests }) => requests.findLast(({ method }) => method === "PUT");

test.each([...Object.keys(clouds), "azure"])(
  "%s takes a backup, shipping, a prune and a restore",
  async (name) => {
    const model = await Model.open(scratch()("store"));
    await model.advance();
    const driver = driverOf(name);
    const repository = await openRepository(driver, PLAIN);
    const first = await backup(model.store, repository);
    await model.advance();
    await backup(model.store, repository);
    const guard = await guarding(model.store, repository);
    for (let round = 0; round < 3; round++) {
      await model.advance();
      await guard.sync();
    }
    await guard.close();
    const before = await moment();
    expect((await compact(repository)).removed).toBeGreaterThan(0);
    expect((await prune(repository, { keepLast: 1 })).removed).toMatchObject([{ id: first.id }]);
    expect(await listed(driver.objects, `copies/${first.id}/`)).toEqual([]);
    await expectRestore(repository, model);

    const past = openRepository(driver, { ...PLAIN, asOf: before });
    if (PROVIDERS[name]?.keeps === "nothing") await failure(past, "UNSUPPORTED");
    else await expectRestore(await past, model, { backup: first.id });
    const stored = await listed(driver.objects);
    const locked = backup(model.store, repository, { lockFor: "1d" });
    if (name === "azure" || PROVIDERS[name].keeps === "locks") await locked;
    else {
      await failure(locked, "UNSUPPORTED");
      expect(await listed(driver.objects)).toEqual(stored);
    }
    const { host } = clouds[name] ?? blobs;
    expect([...scene.gateway.hosts].filter((each) => !each.endsWith(host))).toEqual([]);
  },
);

describe.each(["aws", "google", "azure"])("the kit's optional cases on %s", (name) => {
  const place = () => {
    const { objects } = driverOf(name);
    return { open: () => objects };
  };
  for (const each of [...versioningSuite(place), ...(name === "google" ? [] : lockingSuite(place))])
    test(each.name, each.run);
});

describe("conditional writes", () => {
  test("Google's own condition keeps a name that is taken, also under s3://", async () => {
    setEnv(keysOf(clouds.google));
    for (const { objects } of [
      driverOf("google", "", "a b/é'(+)"),
      s3("s3://bucket/p?endpoint=https://storage.googleapis.com"),
    ]) {
      expect([await calls.create(objects), await calls.create(objects)]).toEqual([
        "created",
        "exists",
      ]);
      expect(await listed(objects)).toEqual(["x"]);
    }
  });

  test("B2 is refused for a store, and the check calls it fit for a repository", async () => {
    const { hint } = await failure(openStore(driverOf("b2"), PLAIN), "STORAGE_FAILED");
    expect(hint).toContain("conditional writes");
    const { objects } = driverOf("b2");
    await objects.create("x", bytesOf("one"), { uncontested: true });
    await failure(calls.create(objects), "STORAGE_FAILED");
    if (process.env.STILLOPEN_LONG)
      expect((await checkDriver(driverOf("b2"))).fitFor).toEqual(["repository"]);
  });

  test("a 501 for another header does not turn the condition off", async () => {
    const { objects } = driverOf("r2", "sse=AES256");
    const { hint } = await failure(
      objects.create("x", bytesOf("one"), { uncontested: true }),
      "STORAGE_FAILED",
    );
    expect(hint).toContain("encryption");
    const sent = clouds.r2.requests.length;
    await objects.create("x", bytesOf("one"), { uncontested: true }).catch(() => {});
    expect(clouds.r2.requests[sent].headers["if-none-match"]).toBe("*");
  });
});

describe("settings of a location", () => {
  test("four providers work in one process, each with its own keys, under one bucket name", async () => {
    const path = scratch();
    const { accessKeyId, secretAccessKey } = clouds.wasabi.keys;
    writeFileSync(path("config"), `[profile cold]\nendpoint_url = https://${clouds.wasabi.host}\n`);
    writeFileSync(
      path("keys"),
      `[cold]\naws_access_key_id = ${accessKeyId}\naws_secret_access_key = ${secretAccessKey}\n`,
    );
    setEnv({
      ...keysOf(clouds.aws),
      ...keysOf(clouds.r2, "R2_AWS_"),
      AWS_CONFIG_FILE: path("config"),
      AWS_SHARED_CREDENTIALS_FILE: path("keys"),
    });
    const drivers = {
      aws: s3("s3://bucket/same"),
      r2: s3(`s3://bucket/same?endpoint=https://${clouds.r2.host}&env-prefix=R2_`),
      wasabi: s3("s3://bucket/same?profile=cold"),
      b2: s3("s3://bucket/same", {
        endpoint: `https://${clouds.b2.host}`,
        credentials: clouds.b2.keys,
      }),
    };
    expect(new Set(Object.values(drivers).map(({ location }) => location)).size).toBe(4);
    await Promise.all(
      Object.entries(drivers).map(([name, { objects }]) =>
        objects.create("x", bytesOf(name), { uncontested: true }),
      ),
    );
    for (const name of Object.keys(drivers))
      expect(`${clouds[name].shelf.current("same/x").bytes}`).toBe(name);
  });

  test("keys under a prefix that is not set are not replaced by the plain ones", async () => {
    const { hint } = await failure(
      calls.read(driverOf("aws", "env-prefix=OTHER_").objects),
      "BAD_CREDENTIALS",
    );
    expect(hint).toContain("OTHER_");
    await failure(calls.read(driverOf("azure", "env-prefix=OTHER_").objects), "BAD_CREDENTIALS");
    expect([...scene.gateway.hosts]).toEqual([]);
  });

  test("a store's settings are no part of its name, and do not hide that a repository is inside it", async () => {
    const query = `endpoint=https://${clouds.r2.host}`;
    const store = closing(await openStore(driverOf("r2", "", "bank"), PLAIN));
    await (await store.dataSet("accounts")).put("a", 1);
    const inside = await openRepository(s3(`s3://bucket/bank/backups?${query}`), PLAIN);
    await failure(backup(store, inside), "INVALID_ARGUMENT");
    expect(await backup(store, await openRepository(memory(), PLAIN))).toMatchObject({
      source: "bank",
    });
  });

  test("gs:// does not follow the endpoint of S3", async () => {
    setEnv({ AWS_ENDPOINT_URL: `https://${clouds.r2.host}` });
    await calls.create(driverOf("google").objects);
    expect([...scene.gateway.hosts]).toEqual([clouds.google.host]);
  });

  test.each([
    [
      "aws",
      "storage-class=standard_ia&kms-key=arn:aws:kms:k/1",
      {
        "x-amz-storage-class": "STANDARD_IA",
        "x-amz-server-side-encryption": "aws:kms",
        "x-amz-server-side-encryption-aws-kms-key-id": "arn:aws:kms:k/1",
      },
    ],
    ["aws", "addressing=path", { host: clouds.aws.host }],
    [
      "r2",
      "addressing=virtual&region=us-east-1",
      { host: `bucket.${clouds.r2.host}`, authorization: expect.stringContaining("/us-east-1/") },
    ],
    [
      "google",
      "storage-class=NEARLINE&kms-key=projects/p/k",
      { "x-goog-storage-class": "NEARLINE", "x-goog-encryption-kms-key-name": "projects/p/k" },
    ],
    [
      "azure",
      "storage-class=cool&encryption-scope=backups",
      { "x-ms-access-tier": "Cool", "x-ms-encryption-scope": "backups" },
    ],
  ])("%s with %s", async (name, query, headers) => {
    await calls.create(driverOf(name, query).objects);
    expect(lastWriteTo(clouds[name] ?? blobs).headers).toMatchObject(headers);
  });

  test("an Azure location names its own account, and takes no key of another", async () => {
    setEnv({ AZURE_STORAGE_ACCOUNT: "other", FAR_AZURE_STORAGE_SAS_TOKEN: "sig=far" });
    await calls.create(driverOf("azure", "account=account&env-prefix=FAR").objects);
    expect(lastWriteTo(blobs).url.searchParams.get("sig")).toBe("far");
    expect(lastWriteTo(blobs).headers.authorization).toBeUndefined();
  });

  test.each([
    ...[
      "storage-class=GLACIER",
      "addressing=host",
      "region=",
      "region=a&region=b",
      "regoin=a",
      "secret",
    ],
    ...["endpoint=host", "endpoint=https://key:secret@host", "ca-file=100%", "sse=secret"],
  ])("?%s is refused", (query) =>
    failure((async () => s3(`s3://bucket?${query}`))(), "INVALID_ARGUMENT"),
  );
});

describe("an error names the cause", () => {
  function refusing(cloud, policy) {
    cloud.policy = policy;
    onTestFinished(() => {
      cloud.policy = undefined;
    });
  }

  test.each([
    [
      403,
      "AccessDenied",
      "Cannot upload files, storage cap exceeded",
      "STORAGE_FAILED",
      /cap or a quota/,
    ],
    [403, "AllAccessDisabled", "", "ACCESS_DENIED", /suspended/],
    [400, "KMS.DisabledException", "", "ACCESS_DENIED", /KMS key/],
    [400, "KMS.ThrottlingException", "", "UNAVAILABLE", /busy/],
    [400, "RequestRateLimitExceeded", "", "UNAVAILABLE", /busy/],
  ])("%i %s %s", async (status, code, message, ours, words) => {
    refusing(clouds.aws, () => {
      throw { status, code, message };
    });
    expect((await failure(calls.create(driverOf("aws").objects), ours)).message).toMatch(words);
  });

  test("a policy that demands encryption", async () => {
    refusing(clouds.aws, ({ headers }) => {
      if (headers["x-amz-server-side-encryption"] !== "AES256")
        throw {
          status: 403,
          code: "AccessDenied",
          message: "with an explicit deny in a resource-based policy",
        };
    });
    expect((await failure(calls.create(driverOf("aws").objects), "ACCESS_DENIED")).hint).toContain(
      "?sse=AES256",
    );
    expect(await calls.create(driverOf("aws", "sse=AES256").objects)).toBe("created");
  });

  test("a style, a region or a key that the provider refuses", async () => {
    expect(
      (await failure(calls.read(driverOf("tigris", "addressing=path").objects), "STORAGE_FAILED"))
        .hint,
    ).toContain("addressing=virtual");
    expect(
      (await failure(calls.read(driverOf("b2", "region=eu-west-1").objects), "WRONG_REGION")).hint,
    ).toContain("us-west-004");
    const wrong = gs("gs://bucket", {
      credentials: { ...clouds.google.keys, secretAccessKey: "other" },
    });
    expect((await calls.read(wrong.objects).catch((error) => error)).hint).toContain("HMAC");
  });
});

describe.each(["aws", "azure"])("the way to %s", (name) => {
  const noAuthority = { AWS_CA_BUNDLE: undefined, REQUESTS_CA_BUNDLE: undefined };

  test("a private authority is trusted only once it is named", async () => {
    setEnv(noAuthority);
    expect((await failure(calls.read(driverOf(name).objects), "STORAGE_FAILED")).hint).toContain(
      "ca-file",
    );
    const { objects } = driverOf(name, `ca-file=${scene.gateway.caFile}`);
    const large = Buffer.alloc(3 * 2 ** 20, 7);
    await objects.create("x", large, { onProgress() {} });
    expect(large.equals(await calls.read(objects))).toBe(true);
  });

  test("a file with no certificate is named, and can be put right", async () => {
    const file = scratch()("ca.pem");
    writeFileSync(file, "text");
    const { objects } = driverOf(name, `ca-file=${file}`);
    expect((await failure(calls.read(objects), "INVALID_ARGUMENT")).message).toContain(
      "no certificate",
    );
    writeFileSync(
      file,
      `\ufeff# ours\r\n${readFileSync(scene.gateway.caFile, "utf8").replaceAll("\n", "\r\n")}`,
    );
    expect(await calls.read(objects)).toBeUndefined();
  });

  const domain = (clouds[name] ?? blobs).host.replace(/^\w+/, "");
  test.each([domain, "*"])("NO_PROXY=%s goes round the proxy", async (NO_PROXY) => {
    setEnv({ ...noAuthority, NO_PROXY });
    await failure(calls.read(driverOf(name).objects), "UNAVAILABLE");
    expect([...scene.gateway.hosts]).toEqual([]);
  });

  test.each([403, 407])("a proxy's %i is not blamed on a permission", async (status) => {
    scene.gateway.refusal = status;
    expect((await failure(calls.read(driverOf(name).objects), "STORAGE_FAILED")).message).toContain(
      "proxy",
    );
  });

  function overHttp(HTTP_PROXY) {
    setEnv({ ...keysOf(clouds.aws), HTTPS_PROXY: undefined, HTTP_PROXY });
    const place = `${randomUUID()}?endpoint=http://${(clouds[name] ?? blobs).host}`;
    return (name === "aws" ? s3(`s3://bucket/${place}`) : azure(`az://container/${place}`)).objects;
  }

  test("every request to an http endpoint goes through HTTP_PROXY, with its whole URL", async () => {
    const objects = overHttp(scene.gateway.proxy);
    for (const outcome of ["created", "exists"]) {
      expect(await calls.create(objects)).toBe(outcome);
      expect(await listed(objects)).toEqual(["x"]);
    }
  });

  test("a proxy's address with no scheme works, or is named as the cause", async () => {
    const created = calls.create(overHttp(new URL(scene.gateway.proxy).host));
    if (name === "aws") expect(await created).toBe("created");
    else expect((await failure(created, "INVALID_ARGUMENT")).message).toContain("proxy");
  });

  test("a malformed proxy is named, and not quoted", async () => {
    setEnv({ ...noAuthority, HTTPS_PROXY: "ftp://user:secret@127.0.0.1" });
    await failure(calls.read(driverOf(name).objects), "INVALID_ARGUMENT");
  });
});

test("an authority needs no proxy", async () => {
  setEnv({ ...keysOf(clouds.aws), HTTPS_PROXY: undefined });
  expect(
    await calls.create(s3(`s3://bucket/direct?endpoint=${scene.gateway.direct}`).objects),
  ).toBe("created");
  expect([...scene.gateway.hosts]).toEqual([]);
});
