import { S3Client, type S3ClientConfig } from "@aws-sdk/client-s3";
import { StillOpenError } from "@stillopen/core";

const NODE_NOTICE_SWITCH = "AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED";
const FALLBACK_REGION = "us-east-1";

// Without a logger, the SDK writes its warnings to the console.
const ignore = (): void => {};
const logger = { debug: ignore, info: ignore, warn: ignore, error: ignore };

/** Makes the client at the first request, because that can read the AWS configuration files. */
export function defaultClient(env: NodeJS.ProcessEnv): () => Promise<S3Client> {
  let client: Promise<S3Client> | undefined;
  return () => {
    client ??= configure(env);
    return client;
  };
}

async function configure(env: NodeJS.ProcessEnv): Promise<S3Client> {
  const profile = quietClient({}).config;
  const endpoint = endpointIn(env) || (await profile.serviceConfiguredEndpoint?.());
  if (endpoint && !(/^https?:\/\//i.test(endpoint) && URL.canParse(endpoint))) {
    throw new StillOpenError("INVALID_ARGUMENT", "The S3 endpoint is not an http or https URL.", {
      hint: "Set AWS_ENDPOINT_URL to an address such as https://s3.example.com.",
    });
  }
  const region =
    env.AWS_REGION || env.AWS_DEFAULT_REGION || (await profile.region().catch(() => undefined));
  return quietClient({
    endpoint,
    forcePathStyle: Boolean(endpoint),
    region: region ?? FALLBACK_REGION,
    credentials: keysIn(env),
    maxAttempts: 1,
    // Many compatible servers refuse the SDK's CRC32 headers. Writes carry Content-MD5 instead.
    requestChecksumCalculation: "WHEN_REQUIRED",
    responseChecksumValidation: "WHEN_REQUIRED",
  });
}

function endpointIn(env: NodeJS.ProcessEnv): string | undefined {
  if (env.AWS_IGNORE_CONFIGURED_ENDPOINT_URLS === "true") return undefined;
  return env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL;
}

/** The chain's first link, as it stood when the driver was made. Undefined runs the whole chain. */
function keysIn(env: NodeJS.ProcessEnv): S3ClientConfig["credentials"] {
  const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } = env;
  if (env.AWS_PROFILE || !accessKeyId || !secretAccessKey) return undefined;
  return { accessKeyId, secretAccessKey, sessionToken: env.AWS_SESSION_TOKEN || undefined };
}

/** The constructor prints a notice on Node 20. The switch is back before any other code runs. */
function quietClient(config: S3ClientConfig): S3Client {
  const before = process.env[NODE_NOTICE_SWITCH];
  process.env[NODE_NOTICE_SWITCH] = "true";
  try {
    return new S3Client({ ...config, logger, requestHandler: { logger } });
  } finally {
    if (before === undefined) delete process.env[NODE_NOTICE_SWITCH];
    else process.env[NODE_NOTICE_SWITCH] = before;
  }
}
