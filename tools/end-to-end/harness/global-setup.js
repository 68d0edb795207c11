import { rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { FOLDER } from "./remembered-keys.cjs";

/** The environment that every test and its processes inherit. */
export function setup() {
  process.env.AWS_EC2_METADATA_DISABLED = "true";
  // No test leaves this machine, and Node parses this file's certificates at each start.
  delete process.env.NODE_EXTRA_CA_CERTS;
  const preload = fileURLToPath(new URL("remembered-keys.cjs", import.meta.url));
  process.env.NODE_OPTIONS = `${process.env.NODE_OPTIONS ?? ""} --require ${JSON.stringify(preload)}`;
}

export function teardown() {
  rmSync(FOLDER, { recursive: true, force: true });
}
