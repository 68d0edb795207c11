import type { IncomingHttpHeaders } from "node:http";

export interface Request {
  readonly method: string;
  readonly url: URL;
  readonly headers: IncomingHttpHeaders;
  readonly body: Buffer;
}

export interface Reply {
  readonly status: number;
  readonly headers?: Record<string, string | number | undefined>;
  readonly body?: string | Buffer;
}

/** A cloud's part, played in this process by what its documentation says. */
export interface StandIn {
  /** It answers for this host name, and for every name under it. */
  readonly host: string;
  answer(request: Request): Reply;
}

/** Thrown to answer with an error document. */
export class Refusal extends Error {
  readonly status: number;
  readonly code: string;

  constructor(status: number, code: string, message: string = code) {
    super(message);
    this.status = status;
    this.code = code;
  }

  get body(): string {
    return document("Error", tags({ Code: this.code, Message: this.message }));
  }
}

export function tags(values: Record<string, string | number | boolean | undefined>): string {
  return Object.entries(values)
    .map(([name, value]) =>
      value === undefined
        ? ""
        : `<${name}>${String(value).replace(/[&<]/g, (each) => `&#${each.charCodeAt(0)};`)}</${name}>`,
    )
    .join("");
}

export function document(root: string, inner: string, attributes = ""): string {
  return `<?xml version="1.0" encoding="UTF-8"?><${root}${attributes}>${inner}</${root}>`;
}

/** The whole of an object, or the range that a header asks for. */
export function ranged(bytes: Buffer, range: unknown, headers: Reply["headers"]): Reply {
  const [, first, last] = /^bytes=(\d+)-(\d*)$/.exec(String(range)) ?? [];
  if (first === undefined) return { status: 200, headers: { ...headers }, body: bytes };
  if (Number(first) >= bytes.length) throw new Refusal(416, "InvalidRange");
  const body = bytes.subarray(Number(first), last ? Number(last) + 1 : undefined);
  const span = `bytes ${first}-${Number(first) + body.length - 1}/${bytes.length}`;
  return { status: 206, headers: { ...headers, "content-range": span }, body };
}
