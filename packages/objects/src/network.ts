import { readFile } from "node:fs/promises";
import type { Agent } from "node:http";
import type { SecureContext } from "node:tls";
import { type ErrorCode, messageOf, StillOpenError } from "@stillopen/core/internal";

const PROXY_VARIABLES = ["https_proxy", "http_proxy", "all_proxy"].flatMap((name) => [
  name,
  name.toUpperCase(),
]);
const PROXY_HINT = "Check HTTPS_PROXY and HTTP_PROXY, or list the server in NO_PROXY.";

/** By the certificates that they add. Making one reads all of Node's own again, which is slow. */
const contexts = new Map<string, SecureContext>();

export function namesProxy(): boolean {
  return PROXY_VARIABLES.some((name) => process.env[name]);
}

/**
 * An agent for http and https that follows the proxy variables, and trusts the authorities in a file
 * as well as the usual ones. Undefined where there is neither, and an SDK's own will do.
 */
export async function agentFor(caFile: string | undefined): Promise<Agent | undefined> {
  if (!caFile && !namesProxy()) return undefined;
  // The library's own error would quote the value, and with it any password.
  const malformed = PROXY_VARIABLES.find((name) => !isProxyAddress(process.env[name]));
  if (malformed) {
    throw new StillOpenError("INVALID_ARGUMENT", `${malformed} is not the URL of a proxy.`, {
      hint: "Write it as http://host:port, or with https or socks5. Percent-encode any password.",
    });
  }
  const { ProxyAgent } = await import("proxy-agent");
  const secureContext = caFile ? await contextTrusting(caFile) : undefined;
  const agent = new ProxyAgent({ keepAlive: true, secureContext });
  const choose = agent.connect.bind(agent);
  agent.connect = async (request, options) => {
    const chosen = await choose(request, options);
    // The library puts the whole URL and the proxy's login only in a connection's first plain HTTP request.
    if (!options.secureEndpoint && chosen !== agent.httpAgent)
      Object.assign(chosen, { keepAlive: false });
    return chosen;
  };
  return agent;
}

async function contextTrusting(caFile: string): Promise<SecureContext> {
  const tls = await import("node:tls");
  // Naming any authority replaces Node's, and those of its variable.
  const extraFile = process.env.NODE_EXTRA_CA_CERTS;
  const extra = extraFile ? await readFile(extraFile, "latin1").catch(() => "") : "";
  const added = [...certificatesIn(extra), ...(await authoritiesIn(caFile))];
  const context =
    contexts.get(added.join()) ??
    tls.createSecureContext({ ca: [...tls.rootCertificates, ...added] });
  contexts.set(added.join(), context);
  return context;
}

function isProxyAddress(value: string | undefined): boolean {
  if (!value) return true;
  const url = value.includes("://") ? value : `http://${value}`;
  return /^(https?|socks\w*):/i.test(url) && URL.canParse(url);
}

function certificatesIn(text: string): string[] {
  return text.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [];
}

async function authoritiesIn(file: string): Promise<string[]> {
  const unusable = (problem: string): StillOpenError =>
    new StillOpenError("INVALID_ARGUMENT", `The file of certificate authorities ${problem}.`, {
      hint: "Give the path of a PEM file. `openssl x509 -inform der` converts a binary certificate.",
    });
  const text = await readFile(file, "latin1").catch((error) => {
    throw unusable(`cannot be read: ${messageOf(error)}`);
  });
  const found = certificatesIn(text);
  if (found.length === 0) throw unusable(`at ${file} holds no certificate in PEM form`);
  return found;
}

/** For a failure that carries no error code of the server's, while the environment names a proxy. */
export function proxyDiagnosis(
  status: number | undefined,
  code: string,
): { code: ErrorCode; reason: string; hint: string } | undefined {
  if (status === 407)
    return { code: "STORAGE_FAILED", reason: "the proxy wants a valid login", hint: PROXY_HINT };
  if (status === 403 || status === 405)
    return { code: "STORAGE_FAILED", reason: "a proxy seems to have refused it", hint: PROXY_HINT };
  const isUnreached =
    status === undefined ? /^E(CONNREFUSED|NOTFOUND|HOSTUNREACH)$/.test(code) : status > 501;
  if (!isUnreached) return undefined;
  const reason = "the proxy, or the server behind it, cannot be reached";
  return { code: "UNAVAILABLE", reason, hint: PROXY_HINT };
}
