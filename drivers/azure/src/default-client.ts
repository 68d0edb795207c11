import type { Agent } from "node:http";
import {
  BlobServiceClient,
  type ContainerClient,
  StorageSharedKeyCredential,
} from "@azure/storage-blob";
import { StillOpenError } from "@stillopen/core";
import { agentFor, environmentOf } from "@stillopen/objects/internal";
import { CREDENTIALS_HINT } from "./explain.js";
import type { AzureSettings } from "./settings.js";

const ACCOUNT_VARIABLES = /^AZURE_STORAGE_/;

interface ClientOptions {
  readonly retryOptions: { maxTries: number };
  readonly agent: Agent | undefined;
}

/** What the environment and the location's settings come to. Another account's keys are left out. */
export function variablesOf({ envPrefix, account, endpoint }: AzureSettings): NodeJS.ProcessEnv {
  const env = environmentOf(envPrefix, ACCOUNT_VARIABLES);
  if (account !== undefined) {
    const isOfAccount = new RegExp(`AccountName=${account}(;|\\s*$)|[/]${account}[./;]`);
    if (!isOfAccount.test(env.AZURE_STORAGE_CONNECTION_STRING ?? ""))
      env.AZURE_STORAGE_CONNECTION_STRING = undefined;
    if ((env.AZURE_STORAGE_ACCOUNT || account) !== account) {
      for (const name of ["KEY", "ACCOUNT_KEY", "SAS_TOKEN", "SERVICE_ENDPOINT"])
        env[`AZURE_STORAGE_${name}`] = undefined;
    }
    env.AZURE_STORAGE_ACCOUNT = account;
  }
  if (endpoint !== undefined) {
    env.AZURE_STORAGE_SERVICE_ENDPOINT = endpoint;
    // Of two with one name, the SDK takes the first.
    env.AZURE_STORAGE_CONNECTION_STRING &&= `BlobEndpoint=${endpoint};${env.AZURE_STORAGE_CONNECTION_STRING.trim()}`;
  }
  return env;
}

/** The variables are those of the Azure command line, in its order of precedence. */
export async function containerFromEnvironment(
  env: NodeJS.ProcessEnv,
  container: string,
  settings: AzureSettings,
): Promise<ContainerClient> {
  // The SDK follows the proxy variables itself, but by other rules than ours, and not together with an authority.
  const caFile = settings.caFile || env.REQUESTS_CA_BUNDLE;
  const options = {
    retryOptions: { maxTries: 1 },
    agent: await agentFor(caFile),
  };
  const connectionString = env.AZURE_STORAGE_CONNECTION_STRING?.trim();
  if (!connectionString) return (await accountClient(env, options)).getContainerClient(container);
  try {
    const service = BlobServiceClient.fromConnectionString(connectionString, options);
    return service.getContainerClient(container);
  } catch {
    // The SDK's own error can quote the string.
    throw unusable(
      "AZURE_STORAGE_CONNECTION_STRING is malformed.",
      "Copy it whole from the storage account, and quote it: a shell cuts it at the first semicolon.",
    );
  }
}

async function accountClient(
  env: NodeJS.ProcessEnv,
  options: ClientOptions,
): Promise<BlobServiceClient> {
  const account = env.AZURE_STORAGE_ACCOUNT;
  if (!account) throw unusable("No Azure storage account or credentials were found.");
  if (!/^[a-z0-9]{3,24}$/.test(account)) {
    throw unusable("AZURE_STORAGE_ACCOUNT must be 3 to 24 lower-case letters and digits.");
  }
  const endpoint = env.AZURE_STORAGE_SERVICE_ENDPOINT || `https://${account}.blob.core.windows.net`;
  if (!/^https?:\/\/[^?]+$/i.test(endpoint) || !URL.canParse(endpoint)) {
    throw new StillOpenError("INVALID_ARGUMENT", "AZURE_STORAGE_SERVICE_ENDPOINT is malformed.", {
      hint: "Give an http or https address with no query, or leave it unset for the public cloud.",
    });
  }

  const key = env.AZURE_STORAGE_KEY || env.AZURE_STORAGE_ACCOUNT_KEY;
  if (key) {
    const credential = new StorageSharedKeyCredential(account, key);
    return new BlobServiceClient(endpoint, credential, options);
  }
  const sas = env.AZURE_STORAGE_SAS_TOKEN?.trim().replace(/^\?/, "");
  if (sas) return new BlobServiceClient(`${endpoint}?${sas}`, undefined, options);

  if (!/^https/i.test(endpoint)) throw unusable("An Azure identity needs an https endpoint.");
  // It is large, and users of a key or a SAS never need it.
  const { DefaultAzureCredential } = await import("@azure/identity");
  try {
    return new BlobServiceClient(
      endpoint,
      new DefaultAzureCredential({ agent: options.agent }),
      options,
    );
  } catch {
    const hint = "Check AZURE_TOKEN_CREDENTIALS, AZURE_TENANT_ID and AZURE_CLIENT_ID.";
    throw unusable("The Azure identity settings are not valid.", hint);
  }
}

function unusable(message: string, hint = CREDENTIALS_HINT): StillOpenError {
  return new StillOpenError("BAD_CREDENTIALS", message, { hint });
}
