import { once } from "node:events";
import * as http from "node:http";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import {
  type Fault,
  type FaultRule,
  kindOf,
  type ProxiedRequest,
  type RequestKind,
} from "./fault.js";
import { listenOnLoopback } from "./listen.js";
import { stripConditions } from "./strip-conditions.js";

export interface FaultProxy {
  readonly endpoint: string;
  /** Every request since the last reset, in order of arrival. */
  readonly requests: readonly ProxiedRequest[];
  count(kind?: RequestKind): number;
  /** Requests whose replies are unfinished, and whose clients are still connected. */
  pending(): number;
  /** Without a rule, everything passes. */
  setRule(rule?: FaultRule): void;
  /** Forgets the rule and the requests. */
  reset(): void;
  /** Rejects if a rule has thrown. */
  stop(): Promise<void>;
}

/** The Host header goes through unchanged, so signatures hold. */
export async function startProxy(targetEndpoint: string): Promise<FaultProxy> {
  const target = new URL(targetEndpoint);
  if (target.hostname !== "127.0.0.1") throw new Error("The proxy forwards only to 127.0.0.1.");
  const requests: ProxiedRequest[] = [];
  const unfinished = new Set<http.ServerResponse>();
  const ruleErrors: unknown[] = [];
  let rule: FaultRule | undefined;

  async function serve(incoming: http.IncomingMessage, reply: http.ServerResponse): Promise<void> {
    const { method = "GET", url: path = "/", headers } = incoming;
    const request = { method, path, headers, kind: kindOf(method, path) };
    const body = await buffer(incoming);
    requests.push(request);
    let fault: Fault | undefined;
    try {
      fault = await rule?.(request);
    } catch (error) {
      ruleErrors.push(error);
      throw error;
    }
    await carryOut(fault, target, request, body, reply);
  }

  const server = http.createServer((incoming, reply) => {
    unfinished.add(reply.on("close", () => unfinished.delete(reply)));
    serve(incoming, reply).catch(() => reply.destroy());
  });
  // Closing an idle connection races with its reuse: a fault that no test asked for.
  server.keepAliveTimeout = 0;
  const port = await listenOnLoopback(server);

  return {
    endpoint: `http://127.0.0.1:${port}`,
    requests,
    count: (kind) => requests.filter((request) => !kind || request.kind === kind).length,
    pending: () => unfinished.size,
    setRule(next) {
      rule = next;
    },
    reset() {
      rule = undefined;
      requests.length = 0;
    },
    async stop() {
      const closed = once(server.close(), "close");
      server.closeAllConnections();
      await closed;
      if (ruleErrors.length > 0) throw new AggregateError(ruleErrors, "A proxy rule threw.");
    },
  };
}

async function carryOut(
  fault: Fault | undefined,
  target: URL,
  request: ProxiedRequest,
  body: Buffer,
  reply: http.ServerResponse,
): Promise<void> {
  if (fault?.type === "stall") return;
  if (fault?.type === "answer") {
    const length = Buffer.byteLength(fault.body ?? "");
    const headers = { "content-type": "application/xml", "content-length": length };
    reply.writeHead(fault.status, { ...headers, ...fault.headers }).end(fault.body);
    return;
  }
  if (fault?.type === "delay") await sleep(fault.milliseconds);

  const sent = fault?.type === "strip-conditions" ? stripConditions(request) : request.headers;
  const answer = await forward(target, { ...request, headers: sent }, body);
  const bytes = await buffer(answer);
  if (fault?.type === "lose-reply") return void reply.destroy();

  reply.writeHead(answer.statusCode ?? 502, endToEnd(answer.headers));
  if (fault?.type !== "stall-body" && fault?.type !== "cut-body") return void reply.end(bytes);
  reply.flushHeaders();
  reply.write(bytes.subarray(0, bytes.length >> 1), () => {
    if (fault?.type === "cut-body") reply.destroy();
  });
}

/** A connection each, because MinIO drops one after a 412. */
function forward(
  target: URL,
  request: ProxiedRequest,
  body: Buffer,
): Promise<http.IncomingMessage> {
  const { method, path } = request;
  const options = { method, path, headers: endToEnd(request.headers), agent: false };
  return new Promise((resolve, reject) => {
    http.request(target, options, resolve).on("error", reject).end(body);
  });
}

function endToEnd(headers: http.IncomingHttpHeaders): http.IncomingHttpHeaders {
  const perHop = ["connection", "keep-alive", "transfer-encoding", "expect"];
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !perHop.includes(name)));
}
