import { S3Client, type S3ClientConfig } from "@aws-sdk/client-s3";
import { StillOpenError } from "@stillopen/core";
import type { Connect } from "./connection.js";

type Provider = S3Client["config"]["credentials"];

const NODE_NOTICE_SWITCH = "AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED";
const FALLBACK_REGION = "us-east-1";

// Without a logger, the SDK writes its warnings to the console.
const ignore = (): void => {};
const logger = { debug: ignore, info: ignore, warn: ignore, error: ignore };

/**
 * Makes the client at the first request, because that can read the AWS configuration files. After
 * a refusal it starts the credential chain again, with nothing cached.
 */
export function defaultConnection(): Connect {
  let env = { ...process.env };
  let credentials: Provider | undefined;
  let client: Promise<S3Client> | undefined;

  // A program may have set the variables anew for a second service, whose keys must not come here.
  function takeUpEnvironment(): void {
    if (endpointIn(process.env) === endpointIn(env) && namesCredentials(process.env))
      env = { ...process.env };
  }

  return async () => {
    client ??= configure(env, (options) => (credentials as Provider)(options));
    const ready = await client;
    if (!credentials && !namesCredentials(env)) takeUpEnvironment();
    credentials ??= providerOf(env, ready);
    const used = credentials;
    return {
      client: ready,
      credentials: () => ready.config.credentials(),
      refused(code) {
        if (credentials !== used) return;
        // Keys that merely lack a permission are still the ones that this driver was given.
        if (code === "BAD_CREDENTIALS") takeUpEnvironment();
        credentials = providerOf(env, ready);
      },
    };
  };
}

async function configure(env: NodeJS.ProcessEnv, credentials: Provider): Promise<S3Client> {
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
    // The mark keeps the SDK from putting a cache of its own in front, which nothing could empty.
    credentials: Object.assign(credentials, { memoized: true }),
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

function namesCredentials(env: NodeJS.ProcessEnv): boolean {
  return Boolean(env.AWS_PROFILE || (env.AWS_ACCESS_KEY_ID && env.AWS_SECRET_ACCESS_KEY));
}

/** The SDK's chain, with its first link, the environment, as it stands in `env`. */
function providerOf(env: NodeJS.ProcessEnv, { config }: S3Client): Provider {
  const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } = env;
  if (!env.AWS_PROFILE && accessKeyId && secretAccessKey) {
    const sessionToken = env.AWS_SESSION_TOKEN || undefined;
    return async () => ({ accessKeyId, secretAccessKey, sessionToken });
  }
  return config.credentialDefaultProvider({
    // With a profile named, the chain passes over the keys that are in process.env by now.
    profile: env.AWS_PROFILE || "default",
    filepath: env.AWS_SHARED_CREDENTIALS_FILE || undefined,
    configFilepath: env.AWS_CONFIG_FILE || undefined,
    ignoreCache: true,
    parentClientConfig: config,
    logger,
  });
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
