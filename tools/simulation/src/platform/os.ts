// What the product gets for node:os. These names end up in stored bytes and in messages.
export * from "node:os";

export const hostname = (): string => "host";
export const tmpdir = (): string => "/scratch";
