import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { MINIO_ACCOUNT } from "./accounts.js";
import { startServer, type TestServer } from "./test-server.js";

const BUCKET = "bucket";
const REGION = "us-east-1";
const HOW_TO_INSTALL =
  "Install it, for example with `micromamba create -p .tools/minio -c conda-forge minio-server`, " +
  "and put its bin folder on PATH.";

let skipAnnounced = false;

function findMinio(): string | undefined {
  const program = process.platform === "win32" ? "minio.exe" : "minio";
  const folders = process.env.PATH?.split(delimiter) ?? [];
  return folders.map((folder) => join(folder, program)).find(existsSync);
}

/** For `describe.runIf`. In CI a missing MinIO throws, so that no suite is skipped unseen. */
export function hasMinio(): boolean {
  if (findMinio()) return true;
  if (process.env.CI) throw new Error(`CI needs MinIO for the S3 server tests. ${HOW_TO_INSTALL}`);
  if (!skipAnnounced) {
    process.stderr.write(`The S3 server tests are skipped: MinIO is missing. ${HOW_TO_INSTALL}\n`);
  }
  skipAnnounced = true;
  return false;
}

export async function startMinio(): Promise<TestServer> {
  const program = findMinio();
  if (!program) throw new Error(`MinIO is not on PATH. ${HOW_TO_INSTALL}`);
  return startServer({
    name: "minio",
    rootUrl: `s3://${BUCKET}`,
    serverEnv: {
      MINIO_ROOT_USER: MINIO_ACCOUNT.accessKeyId,
      MINIO_ROOT_PASSWORD: MINIO_ACCOUNT.secretAccessKey,
      MINIO_SITE_REGION: REGION,
      MINIO_UPDATE: "off",
      MINIO_BROWSER: "off",
      MINIO_CALLHOME_ENABLE: "off",
    },
    command: (folder, port) => [
      ...[program, "server", join(folder, "data")],
      ...["--address", `127.0.0.1:${port}`, "--quiet"],
    ],
    clientEnv: (endpoint) => ({
      AWS_ENDPOINT_URL: endpoint,
      AWS_ACCESS_KEY_ID: MINIO_ACCOUNT.accessKeyId,
      AWS_SECRET_ACCESS_KEY: MINIO_ACCOUNT.secretAccessKey,
      AWS_REGION: REGION,
      AWS_EC2_METADATA_DISABLED: "true",
      // Blank, so that a developer's own settings cannot send a test to a real cloud.
      AWS_ENDPOINT_URL_S3: "",
      AWS_PROFILE: "",
      AWS_SESSION_TOKEN: "",
    }),
    makeBucket,
  });
}

async function makeBucket(endpoint: string, abortSignal: AbortSignal): Promise<void> {
  const { S3 } = await import("@aws-sdk/client-s3");
  const settings = { endpoint, region: REGION, forcePathStyle: true, maxAttempts: 1 };
  // The SDK's notice about Node 20 would land in the middle of the demo's output.
  const { emitWarning } = process;
  process.emitWarning = () => {};
  const client = new S3({ ...settings, credentials: { ...MINIO_ACCOUNT } });
  process.emitWarning = emitWarning;
  await client.createBucket({ Bucket: BUCKET }, { abortSignal }).finally(() => client.destroy());
}
