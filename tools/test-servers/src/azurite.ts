import { fileURLToPath } from "node:url";
import { AZURITE_ACCOUNT } from "./accounts.js";
import { startServer, type TestServer } from "./test-server.js";

const CONTAINER = "container";

function connectionString(endpoint: string): string {
  const { name, key } = AZURITE_ACCOUNT;
  const account = `AccountName=${name};AccountKey=${key}`;
  return `DefaultEndpointsProtocol=http;${account};BlobEndpoint=${endpoint}/${name}`;
}

export function startAzurite(): Promise<TestServer> {
  const main = fileURLToPath(new URL("./azurite-main.js", import.meta.url));
  return startServer({
    name: "azurite",
    rootUrl: `az://${CONTAINER}`,
    serverEnv: { AZURITE_ACCOUNTS: `${AZURITE_ACCOUNT.name}:${AZURITE_ACCOUNT.key}` },
    command: (folder, port) => [
      ...[process.execPath, main, "--blobHost", "127.0.0.1", "--blobPort", `${port}`],
      ...["--location", folder, "--disableTelemetry", "--skipApiVersionCheck", "--silent"],
    ],
    clientEnv: (endpoint) => ({ AZURE_STORAGE_CONNECTION_STRING: connectionString(endpoint) }),
    async makeBucket(endpoint, abortSignal) {
      const { ContainerClient } = await import("@azure/storage-blob");
      const options = { retryOptions: { maxTries: 1 } };
      const container = new ContainerClient(connectionString(endpoint), CONTAINER, options);
      await container.create({ abortSignal });
    },
  });
}
