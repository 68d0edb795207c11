import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { getEventListeners } from "node:events";
import { promisify } from "node:util";
import { describe, expect, test, vi } from "vitest";
import { startProxy } from "../dist/index.js";
import { bytesOf, calls, errorReply, everyCallFails, failure, listed, text } from "./cloud.ts";

const PATIENCE = { timeout: 30_000 };

/** How both cloud drivers must behave when the server or the network does not. */
export function wireCases(cloud, driverModule) {
  describe("a healthy server", () => {
    test("lets one of twenty racing creates win", async () => {
      const racers = Array.from({ length: 20 }, (_, index) => `racer ${index}`);
      const results = await Promise.all(
        racers.map((racer) => cloud.direct.create("x", bytesOf(racer), {})),
      );
      expect(results.filter((result) => result === "exists")).toHaveLength(19);
      expect(text(await cloud.direct.read("x", {}))).toBe(racers[results.indexOf("created")]);
    });

    test.each([0, 10, 300_000, 3_000_000])("goes on after conflicts of %i bytes", async (size) => {
      await cloud.direct.create("x", bytesOf("first"), {});
      for (let round = 0; round < 8; round++) {
        const options = { onProgress() {} };
        // A server that refuses a large body may reset the connection before its answer is read.
        const create = () =>
          cloud.direct.create("x", Buffer.alloc(size), options).catch((error) => {
            if (size < 100_000 || !/^(ECONNRESET|EPIPE)$/.test(error.details.serviceCode))
              throw error;
            return create();
          });
        expect(await create()).toBe("exists");
        expect(text(await cloud.direct.read("x", {}))).toBe("first");
      }
    });

    test("cuts ranges at the end, in one request each", async () => {
      for (const content of ["", "0", "0123456789"]) {
        const name = `size-${content.length}`;
        await cloud.direct.create(
          name,
          new Uint8Array(bytesOf(`-${content}-`)).subarray(1, -1),
          {},
        );
        cloud.proxy.reset();
        expect(await cloud.objects.stat(name, {})).toMatchObject({ size: content.length });
        for (const offset of [0, 1, 9, 10, 11]) {
          for (const length of [undefined, 1, 10, Number.MAX_SAFE_INTEGER]) {
            const bytes = await cloud.objects.read(name, { offset, length });
            expect(text(bytes), `${name} ${offset} ${length}`).toBe(content.substr(offset, length));
          }
        }
        expect(cloud.proxy.count()).toBe(21);
      }
      expect(await cloud.objects.read("absent", { offset: 5, length: 5 })).toBeUndefined();
    });

    test("stores an object that reads like an error", async () => {
      const { body } = errorReply(500, "InternalError");
      await cloud.objects.create("x", bytesOf(body.trim()), {});
      expect(text(await cloud.objects.read("x", {}))).toBe(body.trim());
    });

    test("reports progress both ways, and leaves no listener on the signal", async () => {
      const bytes = randomBytes(3_000_000);
      const options = { onProgress: vi.fn(), signal: new AbortController().signal };
      await cloud.direct.create("x", bytes, options);
      expect(options.onProgress.mock.calls.length).toBeGreaterThan(10);
      options.onProgress.mockClear();
      expect(bytes.equals(await cloud.direct.read("x", options))).toBe(true);
      expect(options.onProgress.mock.calls.length).toBeGreaterThan(10);
      await cloud.direct.delete(
        Array.from({ length: 40 }, (_, index) => `n${index}`),
        options,
      );
      await vi.waitFor(
        () => expect(getEventListeners(options.signal, "abort")).toEqual([]),
        PATIENCE,
      );
    });

    test("a process prints nothing, keeps its environment and ends by itself", async () => {
      const script = `
        import plugin from ${JSON.stringify(driverModule.href)};
        const before = JSON.stringify(process.env);
        const { objects } = Object.values(plugin.schemes)[0](process.argv[1]);
        const { signal } = new AbortController();
        await objects.create("x", Buffer.from("child"), { signal });
        await objects.delete(Array.from({ length: 40 }, (_, index) => "n" + index), { signal });
        process.stdout.write(String(before === JSON.stringify(process.env)));`;
      // The proxy never closes an idle connection, so one that held the process would hang here.
      const env = cloud.server.envThrough(cloud.proxy.endpoint);
      const command = ["--input-type=module", "--eval", script, cloud.url];
      const output = await promisify(execFile)(process.execPath, command, { env, ...PATIENCE });
      expect(output).toEqual({ stdout: "true", stderr: "" });
      expect(text(await cloud.direct.read("x", {}))).toBe("child");
    });
  });

  describe("a failing server", () => {
    test.each([
      ["a 500", errorReply(500, "InternalError"), "UNAVAILABLE"],
      ["a 503", errorReply(503, "SlowDown"), "UNAVAILABLE"],
      ["a 429", { type: "answer", status: 429 }, "UNAVAILABLE"],
      ["a gateway's page", { type: "answer", status: 502, body: "<p>sig=secret" }, "UNAVAILABLE"],
      ["a 200 with an error", errorReply(200, "InternalError"), "UNAVAILABLE"],
      ["an empty 200", { type: "answer", status: 200 }, "UNAVAILABLE"],
      ["a login page", { type: "answer", status: 200, body: "<html>Hi</html>" }, "UNAVAILABLE"],
      ["a bare 404", { type: "answer", status: 404 }, "STORAGE_FAILED"],
      ["a bare 403", { type: "answer", status: 403 }, "ACCESS_DENIED"],
      ["an echo", errorReply(400, "Odd", "<Message>sig=secret</Message>"), "STORAGE_FAILED"],
    ])("%s fails every call, after one attempt", async (_, fault, code) => {
      cloud.answer(fault);
      await everyCallFails(cloud.objects, code);
      expect(cloud.proxy.count()).toBe(5);
    });

    test.each([200, 201])("a %i with an ETag and an error is no write", async (status) => {
      cloud.answer(errorReply(status, "InternalError", "", { etag: '"1"' }));
      await failure(calls.create(cloud.objects), "UNAVAILABLE");
    });

    test("a lost reply is not reported as a conflict", async () => {
      cloud.answer({ type: "lose-reply" });
      await failure(calls.create(cloud.objects), "UNAVAILABLE");
      expect(cloud.proxy.count("write")).toBe(1);
      expect(text(await cloud.direct.read("x", {}))).toBe("new");
    });

    test("a cut body is an error, never fewer bytes or names", async () => {
      await cloud.direct.create("x", randomBytes(200_000), {});
      cloud.answer({ type: "cut-body" });
      await failure(calls.read(cloud.objects), "UNAVAILABLE");
      await failure(listed(cloud.objects), "UNAVAILABLE");
      expect(cloud.proxy.count()).toBe(2);
    });

    test("an ignored range is cut here, and a wrong one is an error", async () => {
      const read = () => cloud.objects.read("x", { offset: 2, length: 3 });
      cloud.answer({ type: "answer", status: 200, body: "0123456789", headers: { etag: '"1"' } });
      expect(text(await read())).toBe("234");
      for (const [body, range] of [
        ["012", "0-2/10"],
        ["23", "2-3/10"],
        ["234", ""],
      ]) {
        const headers = { etag: '"1"', "content-range": `bytes ${range}` };
        cloud.answer({ type: "answer", status: 206, body, headers });
        await failure(read(), "UNAVAILABLE");
      }
    });

    test("sixty refused bodies leave no connection busy", async () => {
      cloud.answer({ type: "answer", status: 200, body: "x".repeat(8_000_000) });
      for (let round = 0; round < 60; round++) {
        await failure(calls.read(cloud.objects), "UNAVAILABLE");
      }
      await vi.waitFor(() => expect(cloud.proxy.pending()).toBe(0), PATIENCE);
    });

    test("a server that is down is worth a retry", async () => {
      const gone = await startProxy(cloud.server.endpoint);
      await gone.stop();
      const objects = cloud.open(cloud.server.envThrough(gone.endpoint));
      expect((await everyCallFails(objects, "UNAVAILABLE")).read.message).toContain("ECONNREFUSED");
    });

    test("an endpoint that does not speak TLS is not", async () => {
      const https = cloud.proxy.endpoint.replace("http", "https");
      await everyCallFails(cloud.open(cloud.server.envThrough(https)), "STORAGE_FAILED");
    });

    test("a missing bucket is never an absent object", async () => {
      const objects = cloud.open({}, cloud.url.replace("://", "://missing-"));
      await everyCallFails(objects, "BUCKET_NOT_FOUND");
    });

    test("a server that ignores conditions shows as a second winner", async () => {
      await cloud.direct.create("x", bytesOf("old"), {});
      cloud.answer({ type: "strip-conditions" });
      expect(await calls.create(cloud.objects)).toBe("created");
      expect(text(await cloud.objects.read("x", {}))).toBe("new");
      expect(await listed(cloud.objects)).toEqual(["x"]);
    });
  });

  describe("a signal", () => {
    test.each(Object.keys(calls))("stops a stalled %s, and one not yet begun", async (name) => {
      const controller = new AbortController();
      cloud.proxy.setRule(() => {
        controller.abort();
        return { type: "stall" };
      });
      await failure(calls[name](cloud.objects, { signal: controller.signal }), "ABORTED");
      await failure(calls[name](cloud.objects, { signal: controller.signal }), "ABORTED");
      expect(cloud.proxy.count()).toBe(1);
      await vi.waitFor(() => expect(cloud.proxy.pending()).toBe(0), PATIENCE);
    });

    test("stops a read in the middle of its body", async () => {
      await cloud.direct.create("x", randomBytes(200_000), {});
      cloud.answer({ type: "stall-body" });
      const controller = new AbortController();
      const options = { signal: controller.signal, onProgress: () => controller.abort() };
      await failure(calls.read(cloud.objects, options), "ABORTED");
      await vi.waitFor(() => expect(cloud.proxy.pending()).toBe(0), PATIENCE);
    });

    test("stops an upload, which leaves nothing", async () => {
      const controller = new AbortController();
      const onProgress = vi.fn(() => onProgress.mock.calls.length === 5 && controller.abort());
      const options = { signal: controller.signal, onProgress };
      await failure(cloud.direct.create("x", randomBytes(8_000_000), options), "ABORTED");
      expect(await calls.create(cloud.direct)).toBe("created");
    });
  });
}
