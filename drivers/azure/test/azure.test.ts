import { BlobServiceClient, ContainerSASPermissions } from "@azure/storage-blob";
import { startAzurite } from "@stillopen/test-servers";
import { describe, expect, test } from "vitest";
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
import { azure } from "../dist/index.js";

function listing(names, marker = "") {
  const size = "<Properties><Content-Length>1</Content-Length></Properties>";
  const blobs = names.map((name) => `<Blob><Name>${name}</Name>${size}</Blob>`).join("");
  const content = `<Blobs>${blobs}</Blobs><NextMarker>${marker}</NextMarker>`;
  const body = `<EnumerationResults ContainerName="container">${content}</EnumerationResults>`;
  return { type: "answer", status: 200, body };
}

describe("URLs", () => {
  urlCases("az", azure);

  test.each(["az://Box", "az://a--b", "az://box-", "az://a.b.c/d", "az://box/v1./a"])(
    "refuses %s, which Azure would refuse or rename",
    (url) => expect(() => azure(url)).toThrow(/^The Azure location/),
  );
});

describe("on Azurite", () => {
  const cloud = useCloud(startAzurite, azure);
  const setting = (name) =>
    new RegExp(`${name}=([^;]+)`).exec(
      cloud.server.envThrough(cloud.proxy.endpoint).AZURE_STORAGE_CONNECTION_STRING,
    )[1];
  const service = () =>
    BlobServiceClient.fromConnectionString(cloud.server.env.AZURE_STORAGE_CONNECTION_STRING);
  const container = () => service().getContainerClient("container");
  const sas = async (permissions, expiresOn = new Date("2999-01-01")) => {
    const options = { permissions: ContainerSASPermissions.parse(permissions), expiresOn };
    return new URL(await container().generateSasUrl(options)).search;
  };
  const withAccount = (env) =>
    cloud.open({
      AZURE_STORAGE_CONNECTION_STRING: undefined,
      AZURE_STORAGE_KEY: undefined,
      AZURE_STORAGE_ACCOUNT_KEY: undefined,
      AZURE_STORAGE_ACCOUNT: setting("AccountName"),
      AZURE_STORAGE_SERVICE_ENDPOINT: setting("BlobEndpoint"),
      ...env,
    });
  const worksFully = async (objects) => {
    expect(await calls.create(objects)).toBe("created");
    expect(await calls.create(objects)).toBe("exists");
    expect(text(await calls.read(objects))).toBe("new");
    expect(await listed(objects)).toEqual(["x"]);
    await calls.delete(objects);
    expect(await calls.stat(objects)).toBeUndefined();
  };
  prefixCases(cloud);
  wireCases(cloud, new URL("../dist/index.js", import.meta.url));

  describe("blobs", () => {
    test("a create is one Put Blob of a block blob, with its MD5", async () => {
      await cloud.objects.create("x", Buffer.alloc(9_000_000), {});
      const headers = {
        "x-ms-blob-type": "BlockBlob",
        "x-ms-blob-content-md5": expect.any(String),
      };
      expect(cloud.proxy.requests).toMatchObject([{ method: "PUT", headers }]);
    });

    test("only a conflict over the name is exists", async () => {
      for (const taken of [
        [403, "UnauthorizedBlobOverwrite"],
        [409, "BlobImmutableDueToPolicy"],
      ]) {
        cloud.answer(errorReply(...taken));
        expect(await calls.create(cloud.objects)).toBe("exists");
      }
      cloud.answer(errorReply(409, "ContainerBeingDeleted"));
      await failure(calls.create(cloud.objects), "BUCKET_NOT_FOUND");
      cloud.answer({ type: "answer", status: 201 });
      await failure(calls.create(cloud.objects), "UNAVAILABLE");
    });

    test("an archived blob has a size and cannot be read", async () => {
      await calls.create(cloud.open({}, cloud.server.url("cold")));
      await container().getBlobClient("cold/x").setAccessTier("Archive");
      const objects = cloud.open({}, cloud.server.url("cold"));
      await failure(calls.read(objects), "ARCHIVED");
      expect(await calls.stat(objects)).toEqual({ size: 3, time: expect.any(Number) });
    });

    test("pages by marker, through an empty page", async () => {
      const pages = [listing(["p/z"], "m1"), listing([], "m2"), listing(["p/a"])];
      const objects = cloud.open({}, cloud.server.url("p"));
      cloud.proxy.setRule(({ path }) => pages[/marker=m(\d)/.exec(path)?.[1] ?? 0]);
      expect(await listed(objects)).toEqual(["a", "z"]);

      for (pages[1] of [errorReply(503, "ServerBusy"), listing([], "m1"), listing(["pq/a"])]) {
        await failure(listed(objects), "UNAVAILABLE");
      }
    });

    test("folder markers are not listed", async () => {
      await container().getBlockBlobClient("marked/d/x").upload("", 0);
      await container().getBlockBlobClient("marked/empty/").upload("", 0);
      await container()
        .getBlockBlobClient("marked/d")
        .upload("", 0, { metadata: { hdi_isfolder: "true" } });
      expect(await listed(cloud.open({}, cloud.server.url("marked")))).toEqual(["d/x"]);
    });

    test("deletes more than a batch would hold, and names one that stays", async () => {
      const objects = cloud.open({}, cloud.server.url("many"));
      const names = Array.from({ length: 260 }, (_, index) => `n${index}`);
      for (const name of ["n0", "n7", "n259"]) await objects.create(name, bytesOf("1"), {});
      const lease = container().getBlobClient("many/n7").getBlobLeaseClient();
      await lease.acquireLease(-1);
      const { message } = await failure(objects.delete(names, {}), "STORAGE_FAILED");
      expect(message).toMatch(/many\/n7.*LeaseIdMissing/);
      await lease.releaseLease();
      await objects.delete(names, {});
      expect(await listed(objects)).toEqual([]);
    });

    test.each([
      [409, "BlobImmutableDueToPolicy", "ACCESS_DENIED"],
      [403, "AuthorizationFailure", "ACCESS_DENIED"],
      [403, "AuthenticationFailed", "BAD_CREDENTIALS"],
      [401, "InvalidAuthenticationInfo", "BAD_CREDENTIALS"],
      [202, "InternalError", "UNAVAILABLE"],
    ])("a delete's %i %s is %s", async (status, serviceCode, code) => {
      cloud.answer(errorReply(status, serviceCode));
      await failure(calls.delete(cloud.objects), code);
    });
  });

  describe("credentials", () => {
    test("an account key", () =>
      worksFully(withAccount({ AZURE_STORAGE_KEY: setting("AccountKey") })));

    test("a container SAS, alone or in a connection string", async () => {
      const token = await sas("rcdl");
      await worksFully(withAccount({ AZURE_STORAGE_SAS_TOKEN: token }));
      await worksFully(withAccount({ AZURE_STORAGE_SAS_TOKEN: token.slice(1) }));
      const connectionString = `BlobEndpoint=${setting("BlobEndpoint")};SharedAccessSignature=${token}`;
      await worksFully(cloud.open({ AZURE_STORAGE_CONNECTION_STRING: connectionString }));
    });

    test("an own client for the account or the container", async () => {
      cloud.open({ AZURE_STORAGE_CONNECTION_STRING: "unused" });
      await worksFully(azure(cloud.url, { client: service() }).objects);
      await worksFully(azure(cloud.url, { client: container() }).objects);
      expect(() => azure("az://other", { client: container() })).toThrow("not for the container");
    });

    test("a SAS that lacks a permission names it", async () => {
      const errors = await everyCallFails(
        withAccount({ AZURE_STORAGE_SAS_TOKEN: await sas("t") }),
        "ACCESS_DENIED",
      );
      const letters = Object.values(errors).map(({ message }) => /"(\w)"/.exec(message)[1]);
      expect(letters.join("")).toBe("crrld");
    });

    test("a SAS that may only create, read and list is enough to write", async () => {
      const objects = withAccount({ AZURE_STORAGE_SAS_TOKEN: await sas("rcl") });
      expect(await calls.create(objects)).toBe("created");
      expect(await calls.create(objects)).toBe("exists");
      await failure(calls.delete(objects), "ACCESS_DENIED");
    });

    test("wrong, expired, malformed or missing ones", async () => {
      for (const env of [
        { AZURE_STORAGE_KEY: "secret00" },
        { AZURE_STORAGE_SAS_TOKEN: await sas("rcwdl", new Date("2020-01-01")) },
        { AZURE_STORAGE_CONNECTION_STRING: "AccountKey=secret" },
        { AZURE_STORAGE_CONNECTION_STRING: "BlobEndpoint=secret;SharedAccessSignature=sig=secret" },
        { AZURE_STORAGE_ACCOUNT: "not/secret" },
        { AZURE_STORAGE_ACCOUNT: undefined },
      ]) {
        await everyCallFails(withAccount(env), "BAD_CREDENTIALS");
      }
    });
  });
});
