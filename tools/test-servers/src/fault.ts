import type { IncomingHttpHeaders } from "node:http";

/** As the clouds bill them: a stat is a read. */
export type RequestKind = "write" | "read" | "list" | "delete";

export interface ProxiedRequest {
  readonly method: string;
  /** With its query, still percent-encoded. */
  readonly path: string;
  readonly headers: IncomingHttpHeaders;
  readonly kind: RequestKind;
}

export type Fault =
  /** Forwards the request after a wait, even if the client has given up by then. */
  | { readonly type: "delay"; readonly milliseconds: number }
  /** Answers in the server's place. The server never sees the request. */
  | {
      readonly type: "answer";
      readonly status: number;
      readonly body?: string | undefined;
      readonly headers?: Readonly<Record<string, string>> | undefined;
    }
  /** The server carries the request out, and the client's connection is dropped. */
  | { readonly type: "lose-reply" }
  /** Never forwards, and never answers. */
  | { readonly type: "stall" }
  /** Sends the headers and half of the body, then nothing more. */
  | { readonly type: "stall-body" }
  /** Sends the headers and half of the body, then drops the connection. */
  | { readonly type: "cut-body" }
  /** Acts as a server that accepts If-Match and If-None-Match and ignores them. */
  | { readonly type: "strip-conditions" };

/** Undefined passes the request on. A promise holds the request until it resolves. */
export type FaultRule = (request: ProxiedRequest) => Fault | undefined | Promise<Fault | undefined>;

export function kindOf(method: string, path: string): RequestKind {
  const query = new URLSearchParams(path.split("?")[1]);
  if (method === "DELETE" || query.has("delete") || query.get("comp") === "batch") return "delete";
  if (query.has("list-type") || query.get("comp") === "list") return "list";
  return method === "GET" || method === "HEAD" ? "read" : "write";
}
