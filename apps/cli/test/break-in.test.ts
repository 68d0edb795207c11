import { randomBytes } from "node:crypto";
import { mkdirSync } from "node:fs";
import { S3 } from "@aws-sdk/client-s3";
import { lockingSuite, versioningSuite } from "@stillopen/driver-kit";
import { s3 } from "@stillopen/driver-s3";
import { hasMinio, startMinio } from "@stillopen/test-servers";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { Database } from "../../../tools/end-to-end/harness/database.js";
import { moment } from "../../../tools/end-to-end/test/providers/scene.js";
import { linesOf, scratch, until } from "./command-line.js";
import { pathWithCommand, scriptsOf } from "./docs-page.js";

function closing(database) {
  onTestFinished(() => database.close());
  return database;
}

describe.runIf(hasMinio())("a locked bucket on MinIO", () => {
  const Bucket = "locked";
  let server: Awaited<ReturnType<typeof startMinio>>;
  let client: S3;
  let credentials: { accessKeyId: string; secretAccessKey: string };
  beforeAll(async () => {
    server = await startMinio();
    vi.stubEnv("AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED", "true");
    credentials = {
      accessKeyId: server.env.AWS_ACCESS_KEY_ID,
      secretAccessKey: server.env.AWS_SECRET_ACCESS_KEY,
    };
    client = new S3({
      endpoint: server.endpoint,
      region: "us-east-1",
      forcePathStyle: true,
      credentials,
    });
    await client.createBucket({ Bucket, ObjectLockEnabledForBucket: true });
  });
  afterAll(() => server?.stop());

  const host = () => scratch({ ...server.env, STILLOPEN_PASSPHRASE: "the host's" });

  /** All that the host's credentials, which here are the server's root, can do. Gives what was destroyed. */
  async function wreck(Prefix: string): Promise<string[]> {
    const { Versions, IsTruncated } = await client.listObjectVersions({ Bucket, Prefix });
    expect(IsTruncated).toBe(false);
    const destroyed = [];
    for (const { Key, VersionId } of Versions) {
      const version = { Bucket, Key, VersionId, BypassGovernanceRetention: true };
      const Retention = { Mode: "GOVERNANCE", RetainUntilDate: new Date(Date.now() + 60_000) };
      await client.putObjectRetention({ ...version, Retention }).catch(() => {});
      await client.deleteObject(version).then(
        () => destroyed.push(Key),
        () => {},
      );
      await client.putObject({ Bucket, Key, Body: randomBytes(100) });
      await client.deleteObject({ Bucket, Key });
    }
    return destroyed;
  }

  test("whoever has the host wrecks it and takes it over, and the runbook brings the last commit back", async () => {
    const { ok, run, json, start, launch, path } = host();
    const REPO = `s3://${Bucket}/bank`;
    const [early, late] = [linesOf(50), linesOf(20, (key) => ({ key: key + 50, value: "late" }))];
    await ok("import s accounts -", { input: early });
    const protecting = start(`protect s ${REPO} --lock-for 7d --ship-every 50ms`);
    await until(() => protecting.seen.stderr).toContain('"ready"');
    await ok("import s accounts -", { input: late });
    protecting.child.kill("SIGTERM");
    expect((await protecting.done).code).toBe(0);
    const BEFORE = new Date(await moment()).toISOString();

    await ok("import forged accounts -", {
      input: linesOf(3, (key) => ({ key, value: "forged" })),
    });
    await ok(`backup forged ${REPO} --take-over`);
    await ok(`passphrase ${REPO}`, { env: { STILLOPEN_NEW_PASSPHRASE: "the thief's" } });
    const thief = { env: { STILLOPEN_PASSPHRASE: "the thief's" } };
    expect(await run(`list ${REPO}`)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/older versions.*--as-of/s),
    });
    expect(await wreck("bank/")).not.toEqual([]);
    for (const line of [`restore ${REPO} none --if-backed-up`, `export ${REPO} accounts`])
      expect((await run(line)).stderr).toMatch(/older versions.*--as-of/s);
    await ok(`backup forged ${REPO}`, thief);
    await client.putObject({ Bucket, Key: "bank/keys/0000000000000009", Body: "junk" });

    const env = {
      ...{ PATH: pathWithCommand(path("bin")), REPO, BEFORE, STORE: "new", LOGS: "new" },
      ...{ NEW_REPO: `s3://${Bucket}/afresh`, NEW_PASSPHRASE: "a new one" },
    };
    for (const script of scriptsOf("guides/runbook.md")["Someone has broken in"]) {
      const { code, stderr } = await launch("bash", ["-euc", script], env).done;
      expect(code, stderr).toBe(0);
    }
    expect(await ok("export new accounts")).toBe(early + late);
    expect(await json(`verify ${REPO} --as-of ${BEFORE}`)).toMatchObject({ code: 0, backups: 1 });
  });

  let fleet: ReturnType<typeof wreckFleet> | undefined;
  /** Two databases, whose first backups had no lock. It is made once, by the first test that needs it. */
  const wreckedFleet = () => (fleet ??= wreckFleet());

  async function wreckFleet() {
    const { ok, json, path, write } = host();
    const repo = `s3://${Bucket}/fleet?endpoint=${server.endpoint}&region=us-east-1`;
    mkdirSync(path("tenants"));
    const large = randomBytes(9 * 2 ** 20);
    const [a, b] = ["a", "b"].map((name) =>
      closing(
        new Database(path("tenants", `${name}.db`))
          .pragma("journal_mode = WAL")
          .exec("CREATE TABLE t (v)"),
      ),
    );
    const { backups } = await json(`backup sqlite:tenants/*.db ${repo} --attach`);
    const first = backups.find(({ source }) => source === "b.db");
    a.prepare("INSERT INTO t VALUES (?)").run(large);
    b.exec("INSERT INTO t VALUES ('b')");
    const settings = `location: s3://${Bucket}/fleet, endpoint: "${server.endpoint}", region: us-east-1, lockFor: 1d`;
    write("so.yaml", `sources: "sqlite:tenants/*.db"\nrepositories: [{ ${settings} }]\n`);
    await ok("backup --config so.yaml --attach --incremental", {
      env: { AWS_ENDPOINT_URL: "http://127.0.0.1:1" },
    });
    const before = new Date(await moment()).toISOString();
    expect((await wreck("fleet/")).filter((key) => !/\/(locks|bundles)\//.test(key))).toEqual([]);
    return { repo, before, first, large };
  }

  test("each of several databases comes back, with a commit that was stored in pieces", async () => {
    const { repo, before, large } = await wreckedFleet();
    const { ok, json, path } = host();
    expect(await json(`verify ${repo} --as-of ${before}`)).toMatchObject({ code: 0, backups: 4 });
    await ok(`restore ${repo} back --all --as-of ${before}`);
    const valueIn = (name) =>
      closing(new Database(path("back", name)))
        .prepare("SELECT v FROM t")
        .pluck()
        .get();
    expect([large.equals(valueIn("a.db")), valueIn("b.db")]).toEqual([true, "b"]);
  });

  test("the other commands that read take --as-of too", async () => {
    const { repo, before } = await wreckedFleet();
    const { json } = host();
    const asOf = `--source b.db --as-of ${before}`;
    const queried = await json(["query", repo, "SELECT v FROM t", ...asOf.split(" ")]);
    expect(queried.rows).toEqual([{ v: "b" }]);
    const { commits } = await json(`log ${repo} ${asOf} --table t`);
    expect(commits).toMatchObject([{ tables: { t: { inserted: 1 } } }]);
    const { changes } = await json(`diff ${repo} ${commits[0].position} ${asOf}`);
    expect(changes).toMatchObject([{ before: null, after: { v: "b" } }]);
    expect(await json(`status ${repo} --as-of ${before}`)).toMatchObject({ healthy: true });
    for (const line of ["status sqlite:copy.db", `compact ${repo}`]) {
      expect(await json(`${line} --as-of ${before}`)).toMatchObject({
        code: 2,
        error: { code: "INVALID_ARGUMENT", message: expect.stringContaining("--as-of") },
      });
    }
  });

  test("every command warns where the versions of that time may have expired", async () => {
    const { ok, run } = host();
    const repo = `s3://${Bucket}/silent`;
    await ok("import s accounts -", { input: linesOf(1) });
    await ok(`backup s ${repo}`);
    // Ten minutes on, which is within what the server allows a signature.
    const clock = "const{now}=Date;Date.now=()=>now()+6e5";
    const env = {
      NODE_OPTIONS: `${process.env.NODE_OPTIONS} --import=data:text/javascript,${clock}`,
    };
    const asOf = `--as-of ${new Date(Date.now() + 9 * 60_000).toISOString()}`;
    for (const line of [`list ${repo}`, `status ${repo}`, `get ${repo} absent 1`]) {
      const { stderr } = await run(`${line} ${asOf}`, { env });
      expect(stderr.match(/^Warning: .*have expired/gm), line).toHaveLength(1);
    }
  });

  // The tests of the providers check these two through the SDK, at far less cost.
  const longTest = test.runIf(process.env.STILLOPEN_LONG);

  longTest("an earlier restore is refreshed as of a time", async () => {
    const { repo, before, first } = await wreckedFleet();
    const { ok, path } = host();
    const line = `restore ${repo} sqlite:copy.db --source b.db --as-of ${before}`;
    await ok(`${line} --position ${first.position}`);
    await ok(`${line} --refresh`);
    const copy = closing(new Database(path("copy.db")));
    expect(copy.prepare("SELECT v FROM t").pluck().all()).toEqual(["b"]);
  });

  longTest("a bucket with no lock or versions is refused", async () => {
    const { ok, json } = host();
    await ok("import s accounts -", { input: linesOf(1) });
    const codeOf = async (line) => (await json(line)).error.code;
    expect(await codeOf(`backup s ${server.url()} --lock-for 1d`)).toBe("UNSUPPORTED");
    expect((await client.listObjectsV2({ Bucket: "bucket" })).KeyCount).toBe(0);
    expect(await codeOf(`list ${server.url()} --as-of 2020-01-01`)).toBe("UNSUPPORTED");
  });

  test("a lock that a permission could lift becomes one that none can", async () => {
    const until = Math.ceil(Date.now() / 1000) * 1000 + 7_200_000;
    const lock = { ObjectLockMode: "GOVERNANCE", ObjectLockRetainUntilDate: new Date(until) };
    await client.putObject({ Bucket, Key: "governed", Body: "text", ...lock });
    const { objects } = s3(`s3://${Bucket}`, {
      endpoint: server.endpoint,
      region: "us-east-1",
      credentials,
    });
    expect(await objects.lockedUntil("governed", {})).toBe(0);
    await objects.lock("governed", until - 3_600_000, {});
    expect(await objects.lockedUntil("governed", {})).toBeGreaterThanOrEqual(until - 3_600_000);
  });

  const place = () => {
    const url = `s3://${Bucket}/${randomBytes(8).toString("hex")}`;
    return {
      open: () => s3(url, { endpoint: server.endpoint, region: "us-east-1", credentials }).objects,
    };
  };
  for (const { name, run } of [...versioningSuite(place), ...lockingSuite(place)]) test(name, run);
});
