import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { folder } from "@stillopen/folder";
import { sourceSuite } from "@stillopen/source-kit/suite";
import { test } from "vitest";

function open(path) {
  mkdirSync(path, { recursive: true });
  return {
    source: folder(path),
    write(changes) {
      for (const [key, value] of changes) {
        const file = join(path, `k${key.toString("hex")}`);
        if (value) writeFileSync(file, value);
        else rmSync(file, { force: true });
      }
    },
    read: () =>
      readdirSync(path).map((name) => [
        Buffer.from(name.slice(1), "hex"),
        readFileSync(join(path, name)),
      ]),
    close() {},
  };
}

for (const { name, run } of sourceSuite(
  { log: "observed", maxKeyBytes: 120, open, target: folder },
  { deadlineMs: 200_000 },
))
  test.concurrent(name, run);
