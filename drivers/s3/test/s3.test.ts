import { writeFileSync } from "node:fs";
import { S3 } from "@aws-sdk/client-s3";
import { hasMinio, startMinio } from "@stillopen/test-servers";
import { describe, expect, test, vi } from "vitest";
import { scratch } from "../../../tools/end-to-end/harness/scratch.js";
import {
  bytesOf,
  calls,
  errorReply,
  everyCallFails,
  failure,
  listed,
  text,
  useCloud,
} from "../../../tools/test-servers/test/cloud.ts";
import { prefixCases, urlCases } from "../../../tools/test-servers/test/location-cases.ts";
import { wireCases } from "../../../tools/test-servers/test/wire-cases.ts";
import { s3 } from "../dist/index.js";

const ok = (body) => ({ type: "answer", status: 200, body });
const page = (keys, rest) => {
  const entries = keys.map((key) => `<Contents><Key>${key}</Key><Size>1</Size></Contents>`);
  return ok(`<ListBucketResult>${entries.join("")}${rest}</ListBucketResult>`);
};
const more = (token) =>
  `<IsTruncated>true</IsTruncated><NextContinuationToken>${token}</NextContinuationToken>`;
const LAST = "<IsTruncated>false</IsTruncated>";

/** No keys and no region, and these files in place of the developer's own. */
function withFiles(config, credentials = "") {
  const path = scratch();
  writeFileSync(path("config"), config);
  writeFileSync(path("credentials"), credentials);
  const inherited = Object.keys(process.env).filter((name) => /^AWS_(?!EC2|ENDPOINT)/.test(name));
  return {
    ...Object.fromEntries(inherited.map((name) => [name, undefined])),
    AWS_ACCESS_KEY_ID: undefined,
    AWS_SECRET_ACCESS_KEY: undefined,
    AWS_CONFIG_FILE: path("config"),
    AWS_SHARED_CREDENTIALS_FILE: path("credentials"),
  };
}

describe("URLs", () => urlCases("s3", s3));

describe.runIf(hasMinio())("on MinIO", () => {
  const cloud = useCloud(startMinio, s3);
  const ownClient = (settings = {}) => {
    const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } =
      cloud.server.env;
    vi.stubEnv("AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED", "true");
    const credentials = { accessKeyId, secretAccessKey };
    return new S3({
      endpoint: cloud.proxy.endpoint,
      forcePathStyle: true,
      credentials,
      ...settings,
    });
  };
  prefixCases(cloud);
  wireCases(cloud, new URL("../dist/index.js", import.meta.url));

  describe("errors", () => {
    test("a 409 is try again, not exists", async () => {
      cloud.answer(errorReply(409, "ConditionalRequestConflict"));
      await failure(calls.create(cloud.objects), "UNAVAILABLE");
    });

    test("a 403 is never absent, and names the permission", async () => {
      cloud.answer(errorReply(403, "AccessDenied"));
      const errors = await everyCallFails(cloud.objects, "ACCESS_DENIED");
      const named = Object.values(errors).map(({ message }) => /needs s3:(\w+)/.exec(message)[1]);
      expect(named).toEqual(["PutObject", "GetObject", "GetObject", "ListBucket", "DeleteObject"]);
      expect(errors.stat.hint).toContain("s3:ListBucket");

      const message = "<Message>User: u is not authorized to perform: kms:Decrypt on k</Message>";
      cloud.answer(errorReply(403, "AccessDenied", message));
      const { hint } = await failure(calls.read(cloud.objects), "ACCESS_DENIED");
      expect(hint).toContain("kms:Decrypt");
    });

    test.each([
      { AWS_ACCESS_KEY_ID: "unknown" },
      { AWS_ACCESS_KEY_ID: "pasted\nkey" },
      { AWS_SECRET_ACCESS_KEY: "wrong-secret" },
      { AWS_SESSION_TOKEN: "stale-secret" },
    ])("%j is bad credentials", (env) => everyCallFails(cloud.open(env), "BAD_CREDENTIALS"));

    test("a wrong region names the right one", async () => {
      const errors = await everyCallFails(cloud.open({ AWS_REGION: "eu-west-1" }), "WRONG_REGION");
      expect(errors.read.hint).toContain("us-east-1");
      await failure(calls.read(cloud.open({ AWS_REGION: "eu west" })), "WRONG_REGION");

      cloud.answer(
        errorReply(301, "PermanentRedirect", "", { "x-amz-bucket-region": "sa-east-1" }),
      );
      expect((await everyCallFails(cloud.objects, "WRONG_REGION")).stat.hint).toContain(
        "sa-east-1",
      );
    });

    test("an archived object has a size and cannot be read", async () => {
      await calls.create(cloud.direct);
      const archived = errorReply(403, "InvalidObjectState");
      cloud.proxy.setRule(({ method }) => (method === "GET" ? archived : undefined));
      await failure(calls.read(cloud.objects), "ARCHIVED");
      expect(await calls.stat(cloud.objects)).toEqual({ size: 3, time: expect.any(Number) });
    });

    test.each([
      [403, "RequestTimeTooSkewed", "UNAVAILABLE"],
      [400, "RequestTimeout", "UNAVAILABLE"],
      [400, "ExpiredToken", "BAD_CREDENTIALS"],
      [501, "NotImplemented", "STORAGE_FAILED"],
      [507, "XMinioStorageFull", "STORAGE_FAILED"],
    ])("%i %s is %s", async (status, serviceCode, code) => {
      cloud.answer(errorReply(status, serviceCode));
      const { details } = await failure(calls.create(cloud.objects), code);
      expect(details).toMatchObject({ status, serviceCode });
    });
  });

  describe("lists and deletes", () => {
    test("1,001 objects take two pages and two deletes", async () => {
      const names = Array.from({ length: 1001 }, (_, index) => `n${index}`).sort();
      await Promise.all(names.map((name) => cloud.direct.create(name, bytesOf("1"), {})));
      expect(await listed(cloud.objects)).toEqual(names);
      await cloud.objects.delete([...names, "absent", "n0"], {});
      await cloud.objects.delete([], {});
      expect([cloud.proxy.count("list"), cloud.proxy.count("delete")]).toEqual([2, 2]);
      expect(await listed(cloud.direct)).toEqual([]);
    });

    test("pages by token, through an empty page and keys out of order", async () => {
      const pages = [page(["p/z"], more("t1")), page([], more("t2")), page(["p/a"], LAST)];
      cloud.proxy.setRule(({ path }) => pages[/token=t(\d)/.exec(path)?.[1] ?? 0]);
      expect(await listed(cloud.open({}, cloud.server.url("p")))).toEqual(["a", "z"]);
    });

    test.each([
      ["has no token", page([], "<IsTruncated>true</IsTruncated>")],
      ["repeats its token", page([], more("t1"))],
      ["has a foreign key", page(["pq/a"], LAST)],
      ["fails", errorReply(500, "InternalError")],
    ])("a second page that %s fails the listing", async (_, second) => {
      cloud.proxy.setRule(({ path }) => (path.includes("t1") ? second : page(["p/a"], more("t1"))));
      await failure(listed(cloud.open({}, cloud.server.url("p"))), "UNAVAILABLE");
    });

    test("folder markers are not listed", async () => {
      const client = ownClient();
      for (const Key of ["marked/", "marked/empty/", "marked/d_$folder$", "marked/d/x"]) {
        await client.putObject({ Bucket: "bucket", Key, Body: bytesOf("") });
      }
      expect(await listed(cloud.open({}, cloud.server.url("marked")))).toEqual(["d/x"]);
    });

    test("a location that an object of its own name hides is not taken for empty", async () => {
      const objects = cloud.open({}, `${cloud.url}/bank`);
      await calls.create(objects);
      await cloud.direct.create("bank", bytesOf("stray"), {});
      expect((await failure(listed(objects), "STORAGE_FAILED")).message).toContain("hides");
    });

    test("a failure inside a delete's 200 names the object", async () => {
      const objects = cloud.open({}, cloud.server.url("p"));
      const remove = (code) => {
        const refusal = `<Error><Key>p/b</Key><Code>${code}</Code></Error>`;
        cloud.answer(
          ok(`<DeleteResult><Deleted><Key>p/a</Key></Deleted>${refusal}</DeleteResult>`),
        );
        return objects.delete(["a", "b"], {});
      };
      expect((await failure(remove("AccessDenied"), "ACCESS_DENIED")).message).toContain("/p/b");
      await failure(remove("InternalError"), "UNAVAILABLE");
      await failure(remove("InvalidRequest"), "STORAGE_FAILED");
      await expect(remove("NoSuchKey")).resolves.toBeUndefined();
    });
  });

  describe("clients", () => {
    test.each(["default", "own"])(
      "the %s client sends MD5, no CRC32 and no If-Match",
      async (kind) => {
        const objects =
          kind === "own" ? s3(cloud.url, { client: ownClient() }).objects : cloud.objects;
        await calls.create(objects);
        await calls.delete(objects);
        expect(cloud.proxy.count()).toBe(2);
        for (const { headers } of cloud.proxy.requests) {
          expect(headers).toHaveProperty("content-md5");
          expect(Object.keys(headers).join()).not.toMatch(/checksum|if-match/);
        }
      },
    );

    test("an own client may retry a large upload, and is left as it was", async () => {
      const client = ownClient();
      const before = client.middlewareStack.identify();
      const { objects } = s3(cloud.url, { client });
      cloud.proxy.setRule(() =>
        cloud.proxy.count() === 1 ? errorReply(500, "InternalError") : undefined,
      );
      const content = "0123456789".repeat(30_000);
      expect(await objects.create("x", bytesOf(content), { onProgress() {} })).toBe("created");
      expect(text(await objects.read("x", {}))).toBe(content);
      expect(text(await objects.read("x", { offset: 1, length: 2 }))).toBe("12");
      expect(client.middlewareStack.identify()).toEqual(before);
    });

    test("an own client stores an empty object without a warning", async () => {
      const warn = vi.spyOn(console, "warn");
      const { objects } = s3(cloud.url, { client: ownClient() });
      expect(await objects.create("x", new Uint8Array(), {})).toBe("created");
      expect(await calls.stat(objects)).toMatchObject({ size: 0 });
      expect(warn).not.toHaveBeenCalled();
    });

    test("a signal stops the wait for credentials", async () => {
      const controller = new AbortController();
      const client = ownClient({ credentials: () => new Promise(() => controller.abort()) });
      await failure(
        calls.read(s3(cloud.url, { client }).objects, { signal: controller.signal }),
        "ABORTED",
      );
    });

    test("no credentials at all, or a failing provider, is said before any request", async () => {
      await everyCallFails(cloud.open(withFiles("")), "BAD_CREDENTIALS");
      const failing = withFiles("[default]\ncredential_process = echo secret");
      await failure(calls.read(cloud.open(failing)), "BAD_CREDENTIALS");
      expect(cloud.proxy.count()).toBe(0);
    });

    test("a profile gives keys and the endpoint, and nothing is printed", async () => {
      const warn = vi.spyOn(console, "warn");
      const { AWS_ACCESS_KEY_ID: id, AWS_SECRET_ACCESS_KEY: key } = cloud.server.env;
      const files = withFiles(
        `[profile backup]\nendpoint_url = ${cloud.proxy.endpoint}`,
        `[backup]\naws_access_key_id = ${id}\naws_secret_access_key = ${key}`,
      );
      const overruled = { AWS_ACCESS_KEY_ID: "other", AWS_SECRET_ACCESS_KEY: "other" };
      const env = { ...files, ...overruled, AWS_PROFILE: "backup", AWS_ENDPOINT_URL: undefined };
      expect(await calls.create(cloud.open(env))).toBe("created");
      expect(cloud.proxy.requests[0].headers.authorization).toContain("/us-east-1/");
      expect(warn).not.toHaveBeenCalled();
    });

    test("AWS_ENDPOINT_URL_S3 wins, in path style, and AWS_DEFAULT_REGION counts", async () => {
      cloud.answer(errorReply(404, "NoSuchKey"));
      const objects = cloud.open({
        AWS_ENDPOINT_URL: cloud.server.endpoint,
        AWS_ENDPOINT_URL_S3: cloud.proxy.endpoint,
        AWS_REGION: undefined,
        AWS_DEFAULT_REGION: "eu-west-3",
      });
      expect(await calls.read(objects)).toBeUndefined();
      expect(cloud.proxy.requests[0].path).toMatch(/^\/bucket\//);
      expect(cloud.proxy.requests[0].headers.authorization).toContain("/eu-west-3/");
    });

    test("an endpoint without its scheme is refused", async () => {
      const objects = cloud.open({ AWS_ENDPOINT_URL: new URL(cloud.proxy.endpoint).host });
      await everyCallFails(objects, "INVALID_ARGUMENT");
    });
  });
});
