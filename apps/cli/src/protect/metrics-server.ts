import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { messageOf } from "@stillopen/core/internal";
import type { Address } from "../arguments/address.js";
import { Failure } from "../failure.js";
import type { Metrics } from "./metrics.js";

/** Serves /metrics until the process ends. Returns its URL. */
export async function serveMetrics(metrics: Metrics, { host, port }: Address): Promise<string> {
  const server = createServer((request, response) => {
    if (request.url?.split("?")[0] !== "/metrics") return void response.writeHead(404).end();
    metrics.text().then(
      (text) => response.writeHead(200, { "content-type": metrics.contentType }).end(text),
      () => response.writeHead(500).end(),
    );
  });
  await once(server.listen(port, host), "listening").catch((error: unknown) => {
    throw new Failure({
      code: "LISTEN_FAILED",
      message: `Cannot serve metrics: ${messageOf(error)}.`,
      hint: "Give --metrics a free port, and a host that is this machine's.",
    });
  });
  const bound = server.address() as AddressInfo;
  return `http://${bound.family === "IPv6" ? `[${bound.address}]` : bound.address}:${bound.port}/metrics`;
}
