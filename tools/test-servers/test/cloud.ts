import { inspect } from "node:util";
import { afterAll, afterEach, beforeAll, beforeEach, expect, vi } from "vitest";
import { startProxy } from "../dist/index.js";

export const text = (bytes) => bytes && Buffer.from(bytes).toString();
export const bytesOf = (content) => Buffer.from(content);

export function setEnv(env) {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
}

export async function listed(objects, prefix = "") {
  const names = [];
  for await (const { name } of objects.list(prefix, {})) names.push(name);
  return names.sort();
}

export const errorReply = (status, code, fields = "", headers = {}) => ({
  type: "answer",
  status,
  body: `<?xml version="1.0" encoding="UTF-8"?>\n<Error><Code>${code}</Code>${fields}</Error>\n`,
  headers: { "x-ms-error-code": code, ...headers },
});

/** The five methods, each on the object "x". */
export const calls = {
  create: (objects, options = {}) => objects.create("x", bytesOf("new"), options),
  read: (objects, options = {}) => objects.read("x", options),
  stat: (objects, options = {}) => objects.stat("x", options),
  list: (objects, options = {}) => objects.list("", options)[Symbol.asyncIterator]().next(),
  delete: (objects, options = {}) => objects.delete(["x"], options),
};

export const printed = (value) => inspect(value, { depth: null, showHidden: true });

/** Resolves to the error, which must have the code and a hint, and must show no secret. */
export async function failure(promise, code) {
  const error = await promise.then(
    (value) => expect.unreachable(`expected ${code}, got ${inspect(value)}`),
    (error) => error,
  );
  expect(error, error.message).toMatchObject({ name: "StillOpenError", code });
  expect(error.hint).toBeTruthy();
  const shown = printed(error).replaceAll("AWS_SECRET_ACCESS_KEY", "the variable's name");
  expect(shown).not.toMatch(/secret|signature=|sig=|sharedkey /i);
  return error;
}

export async function everyCallFails(objects, code) {
  const errors = {};
  for (const [name, call] of Object.entries(calls))
    errors[name] = await failure(call(objects), code);
  return errors;
}

/** One server for the file. Each test gets a new prefix, reached through the proxy and directly. */
export function useCloud(startServer, makeDriver) {
  const cloud = {
    makeDriver,
    open(env = {}, url = cloud.url) {
      setEnv({ ...cloud.server.envThrough(cloud.proxy.endpoint), ...env });
      return makeDriver(url).objects;
    },
    answer: (fault) => cloud.proxy.setRule(() => fault),
  };
  beforeAll(async () => {
    cloud.server = await startServer();
    cloud.proxy = await startProxy(cloud.server.endpoint);
  });
  beforeEach(() => {
    cloud.proxy.reset();
    cloud.url = cloud.server.url();
    cloud.direct = cloud.open(cloud.server.env);
    cloud.objects = cloud.open();
  });
  afterEach(() => vi.unstubAllEnvs());
  afterAll(() => Promise.all([cloud.proxy?.stop(), cloud.server?.stop()]));
  return cloud;
}
