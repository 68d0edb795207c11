import { randomBytes } from "node:crypto";
import { azure } from "@stillopen/driver-azure";
import { s3 } from "@stillopen/driver-s3";
import { Objects } from "@stillopen/objects";
import { subfolderOf } from "@stillopen/objects/internal";
import { hasMinio, startAzurite, startMinio } from "@stillopen/test-servers";
import { expect, onTestFinished, test } from "vitest";
import { setEnv } from "../../../test-servers/test/cloud.ts";

const CLOUDS = [["Azure", startAzurite, azure], ...(hasMinio() ? [["S3", startMinio, s3]] : [])];

test.each(CLOUDS)(
  "a large object's memory is freed once %s has it, which harms no other request",
  async (_, start, driverAt) => {
    const server = await start();
    onTestFinished(server.stop);
    setEnv(server.env);
    const objects = new Objects(subfolderOf(driverAt(server.url()), "folder"));
    const contents = randomBytes(2 ** 20);
    const sent = Buffer.from(contents);
    await objects.create("large", sent);
    objects.discard(sent);
    expect(sent.length).toBe(0);

    const [first, second] = await Promise.all([objects.read("large"), objects.read("large")]);
    objects.discard(first);
    expect(first.length).toBe(0);
    for (const bytes of [second, await objects.read("large")])
      expect(bytes.equals(contents)).toBe(true);
  },
);
