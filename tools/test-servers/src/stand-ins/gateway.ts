import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import * as http from "node:http";
import * as https from "node:https";
import type { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import { listenOnLoopback } from "../listen.js";
import { Refusal, type Reply, type StandIn } from "./exchange.js";

export interface Gateway {
  /** For HTTPS_PROXY and HTTP_PROXY. */
  readonly proxy: string;
  /** The first stand-in with no proxy in between, such as `https://127.0.0.1:40123`. */
  readonly direct: string;
  /** Holds the certificate that it shows for every stand-in, which nobody else trusts. */
  readonly caFile: string;
  /** The hosts that clients have asked the proxy for. */
  readonly hosts: Set<string>;
  /** While it is set, the proxy answers every tunnel with this status. */
  refusal: number | undefined;
  stop(): Promise<void>;
}

/** A proxy on loopback that forwards nowhere: it answers as the stand-ins, under their real host names. */
export async function startGateway(standIns: readonly StandIn[]): Promise<Gateway> {
  const folder = await mkdtemp(join(tmpdir(), "stillopen-gateway-"));
  const [caFile, keyFile] = [join(folder, "ca.pem"), join(folder, "key.pem")];
  const names = standIns.flatMap(({ host }) => [`DNS:${host}`, `DNS:*.${host}`]);
  await promisify(execFile)("openssl", [
    ...["req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes"],
    ...["-subj", "/CN=StillOpen tests", "-addext", `subjectAltName=IP:127.0.0.1,${names}`],
    ...["-out", caFile, "-keyout", keyFile],
  ]);

  async function serve(
    incoming: http.IncomingMessage,
    response: http.ServerResponse,
  ): Promise<void> {
    const { method = "GET", headers } = incoming;
    const url = new URL(incoming.url ?? "/", `https://${headers.host}`);
    if (incoming.url?.startsWith("http")) gateway.hosts.add(url.hostname);
    const body = await buffer(incoming);
    const standIn =
      url.hostname === "127.0.0.1"
        ? standIns[0]
        : standIns.find(({ host }) => `.${url.hostname}`.endsWith(`.${host}`));
    let reply: Reply;
    try {
      reply = standIn?.answer({ method, url, headers, body }) ?? { status: 502 };
    } catch (error) {
      // A test's own policy throws plain objects.
      const { status = 418, code = "StandInFailed", message } = error as Partial<Refusal>;
      reply = {
        status,
        headers: { "x-ms-error-code": code },
        body: new Refusal(status, code, message).body,
      };
    }
    const always = {
      "content-length": Buffer.byteLength(reply.body ?? ""),
      "content-type":
        typeof reply.body === "string" ? "application/xml" : "application/octet-stream",
      "x-ms-request-id": "stand-in",
      // By `Date.now`, so that a test which sets the clock sets the server's too.
      date: new Date(Date.now()).toUTCString(),
    };
    response.writeHead(reply.status, { ...always, ...reply.headers }).end(reply.body);
  }

  const listener: http.RequestListener = (incoming, response) =>
    void serve(incoming, response).catch(() => response.destroy());
  const secure = https.createServer(
    { cert: await readFile(caFile), key: await readFile(keyFile) },
    listener,
  );
  // As a real proxy does, it wants the whole URL in every request.
  const proxy = http.createServer((incoming, response) =>
    incoming.url?.startsWith("http://")
      ? listener(incoming, response)
      : response.writeHead(400).end(),
  );
  const tunnels = new Set<Socket>();
  proxy.on("connect", (incoming, socket: Socket) => {
    gateway.hosts.add(new URL(`https://${incoming.url}`).hostname);
    tunnels.add(socket.on("error", () => {}));
    if (gateway.refusal)
      return void socket.end(`HTTP/1.1 ${gateway.refusal} No\r\ncontent-length: 0\r\n\r\n`);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    secure.emit("connection", socket);
  });
  // Closing an idle connection races with its reuse.
  secure.keepAliveTimeout = proxy.keepAliveTimeout = 0;

  const gateway: Gateway = {
    proxy: `http://127.0.0.1:${await listenOnLoopback(proxy)}`,
    direct: `https://127.0.0.1:${await listenOnLoopback(secure)}`,
    caFile,
    hosts: new Set(),
    refusal: undefined,
    async stop() {
      const closed = [secure, proxy].map((server) => once(server.close(), "close"));
      for (const socket of tunnels) socket.destroy();
      for (const server of [secure, proxy]) server.closeAllConnections();
      await Promise.all([...closed, rm(folder, { recursive: true })]);
    },
  };
  return gateway;
}
