import { S3Client, type S3ClientConfig } from "@aws-sdk/client-s3";
import { loadSharedConfigFiles } from "@smithy/core/config";
import { StillOpenError } from "@stillopen/core";
import { agentFor, environmentOf, namesProxy } from "@stillopen/objects/internal";
import type { Connect } from "./connection.js";
import { credentialsHint } from "./explain.js";
import { googleSigner } from "./google.js";
import type { S3Location } from "./location.js";
import { GOOGLE_ENDPOINT, providerAt } from "./providers.js";
import type { S3Settings } from "./settings.js";

type Provider = S3Client["config"]["credentials"];

interface Configured {
  readonly client: S3Client;
  readonly isGoogle: boolean;
  /** It is read at each request. */
  readonly addressing: { isPath: boolean };
}

const NODE_NOTICE_SWITCH = "AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED";
const FALLBACK_REGION = "us-east-1";
const KEY_VARIABLES = /^(AWS|GS)_(ACCESS_KEY_ID|SECRET_ACCESS_KEY|SESSION_TOKEN|PROFILE)$/;

// Without a logger, the SDK writes its warnings to the console.
const ignore = (): void => {};
const logger = { debug: ignore, info: ignore, warn: ignore, error: ignore };

/**
 * Makes the client at the first request, because that can read the AWS configuration files. After
 * a refusal it starts the credential chain again, with nothing cached.
 */
export function defaultConnection(location: S3Location, settings: S3Settings): Connect {
  let env = variablesOf(location, settings);
  let credentials: Provider | undefined;
  let configured: Promise<Configured> | undefined;

  // A program may have set the variables anew for a second service, whose keys must not come here.
  function takeUpEnvironment(): void {
    const latest = variablesOf(location, settings);
    if (endpointIn(latest) === endpointIn(env) && namesCredentials(latest)) env = latest;
  }

  return async () => {
    configured ??= configure(location, settings, env, (options) =>
      (credentials as Provider)(options),
    );
    const { client, isGoogle, addressing } = await configured.catch((error) => {
      // A file of authorities, for one, can be put right while `protect` runs.
      configured = undefined;
      throw error;
    });
    const renew = (): Provider => providerOf(location, settings, env, client);
    if (!credentials && !namesCredentials(env)) takeUpEnvironment();
    credentials ??= renew();
    const used = credentials;
    const mayMove = addressing.isPath && settings.addressing === undefined;
    return {
      client,
      isGoogle,
      hasProxy: namesProxy(),
      useVirtualHosts: mayMove ? () => Object.assign(addressing, { isPath: false }) : undefined,
      credentials: () => client.config.credentials(),
      refused(code) {
        if (credentials !== used) return;
        // Keys that merely lack a permission are still the ones that this driver was given.
        if (code === "BAD_CREDENTIALS") takeUpEnvironment();
        credentials = renew();
      },
    };
  };
}

/** What the environment and the location's `envPrefix` and `profile` come to, under the AWS names. */
function variablesOf(
  { scheme }: S3Location,
  { envPrefix, profile }: S3Settings,
): NodeJS.ProcessEnv {
  const env = environmentOf(envPrefix, KEY_VARIABLES);
  const own = environmentOf(envPrefix, /^/);
  env.AWS_ENDPOINT_URL_S3 =
    scheme === "gs" ? env.GS_ENDPOINT_URL : endpointIn(own) || endpointIn(env);
  env.AWS_ENDPOINT_URL = undefined;
  if (scheme === "gs" && env.GS_ACCESS_KEY_ID) {
    env.AWS_ACCESS_KEY_ID = env.GS_ACCESS_KEY_ID;
    env.AWS_SECRET_ACCESS_KEY = env.GS_SECRET_ACCESS_KEY;
    env.AWS_PROFILE = undefined;
  }
  return profile === undefined ? env : { ...env, AWS_PROFILE: profile };
}

async function configure(
  { scheme }: S3Location,
  settings: S3Settings,
  env: NodeJS.ProcessEnv,
  credentials: Provider,
): Promise<Configured> {
  const { configFile } = await loadSharedConfigFiles({
    configFilepath: env.AWS_CONFIG_FILE || undefined,
  });
  const profile = configFile[env.AWS_PROFILE || "default"] ?? {};
  // A profile that this location names is more its own than the variables are.
  const ownProfile = settings.profile === undefined ? {} : profile;
  const defaults = quietClient({ profile: settings.profile }).config;
  const ownEndpoint = settings.endpoint ?? ownProfile.endpoint_url;
  const endpoint =
    ownEndpoint ||
    endpointIn(env) ||
    (scheme === "gs" ? GOOGLE_ENDPOINT : await defaults.serviceConfiguredEndpoint?.());
  if (endpoint && !(/^https?:\/\//i.test(endpoint) && URL.canParse(endpoint))) {
    throw new StillOpenError("INVALID_ARGUMENT", "The S3 endpoint is not an http or https URL.", {
      hint: "Set AWS_ENDPOINT_URL to an address such as https://s3.example.com.",
    });
  }
  const provider = providerAt(endpoint);
  const isGoogle = scheme === "gs" || provider.isGoogle === true;
  const region =
    settings.region ||
    ownProfile.region ||
    (isGoogle ? "auto" : ownEndpoint && provider.region) ||
    env.AWS_REGION ||
    env.AWS_DEFAULT_REGION ||
    profile.region ||
    provider.region ||
    (await defaults.region().catch(() => FALLBACK_REGION));
  const addressing = {
    isPath: settings.addressing
      ? settings.addressing === "path"
      : Boolean(endpoint) && !provider.isVirtual,
  };
  const agent = await agentFor(settings.caFile || env.AWS_CA_BUNDLE || profile.ca_bundle);
  const client = quietClient({
    endpoint,
    // The SDK takes a function for every setting of the endpoint, though one of its types says otherwise.
    forcePathStyle: (async () => addressing.isPath) as unknown as boolean,
    region,
    // The mark keeps the SDK from putting a cache of its own in front, which nothing could empty.
    credentials: Object.assign(credentials, { memoized: true }),
    ...(isGoogle && { signer: googleSigner(credentials) }),
    requestHandler: { logger, ...(agent && { httpAgent: agent, httpsAgent: agent }) },
    maxAttempts: 1,
    // Many compatible servers refuse the SDK's CRC32 headers. Writes carry Content-MD5 instead.
    requestChecksumCalculation: "WHEN_REQUIRED",
    responseChecksumValidation: "WHEN_REQUIRED",
  });
  return { client, isGoogle, addressing };
}

function endpointIn(env: NodeJS.ProcessEnv): string | undefined {
  if (env.AWS_IGNORE_CONFIGURED_ENDPOINT_URLS === "true") return undefined;
  return env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL;
}

function namesCredentials(env: NodeJS.ProcessEnv): boolean {
  return Boolean(env.AWS_PROFILE || (env.AWS_ACCESS_KEY_ID && env.AWS_SECRET_ACCESS_KEY));
}

/** The location's own keys, or else the SDK's chain, with its first link, the environment, as it stands in `env`. */
function providerOf(
  { scheme, url }: S3Location,
  { credentials, envPrefix }: S3Settings,
  env: NodeJS.ProcessEnv,
  { config }: S3Client,
): Provider {
  // A copy, because the SDK writes to what it is given.
  if (credentials)
    return async () => ({
      ...(typeof credentials === "function" ? await credentials() : credentials),
    });
  const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } = env;
  if (!env.AWS_PROFILE && accessKeyId && secretAccessKey) {
    const sessionToken = env.AWS_SESSION_TOKEN || undefined;
    return async () => ({ accessKeyId, secretAccessKey, sessionToken });
  }
  // The rest of the chain would only find the keys of another location, or of another cloud.
  if (!env.AWS_PROFILE && (scheme === "gs" || envPrefix !== undefined)) {
    const prefixed =
      envPrefix === undefined ? "" : ` For this location, their names start with ${envPrefix}.`;
    const hint = credentialsHint(scheme === "gs") + prefixed;
    return () =>
      Promise.reject(
        new StillOpenError("BAD_CREDENTIALS", `No keys were found for ${url}.`, { hint }),
      );
  }
  return config.credentialDefaultProvider({
    // With a profile named, the chain passes over the keys that are in process.env by now.
    profile: env.AWS_PROFILE || "default",
    filepath: env.AWS_SHARED_CREDENTIALS_FILE || undefined,
    configFilepath: env.AWS_CONFIG_FILE || undefined,
    ignoreCache: true,
    parentClientConfig: config,
    // So that STS and SSO are reached through the same proxy.
    clientConfig: { requestHandler: config.requestHandler },
    logger,
  });
}

/** The constructor prints a notice on Node 20. The switch is back before any other code runs. */
function quietClient(config: S3ClientConfig): S3Client {
  const before = process.env[NODE_NOTICE_SWITCH];
  process.env[NODE_NOTICE_SWITCH] = "true";
  try {
    return new S3Client({ requestHandler: { logger }, ...config, logger });
  } finally {
    if (before === undefined) delete process.env[NODE_NOTICE_SWITCH];
    else process.env[NODE_NOTICE_SWITCH] = before;
  }
}
