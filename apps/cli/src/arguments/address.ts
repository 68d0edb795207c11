import { InvalidArgumentError } from "commander";

export interface Address {
  readonly host: string;
  readonly port: number;
}

const ADDRESS = /^(?:(?:\[([\da-f:.]+)\]|([\w.-]*)):)?(\d{1,5})$/i;

/** HOST:PORT, or a port on loopback. */
export function parseAddress(text: string): Address {
  const [, bracketed, named, port] = ADDRESS.exec(text) ?? [];
  if (Number(port) <= 65_535)
    return { host: bracketed || named || "127.0.0.1", port: Number(port) };
  throw new InvalidArgumentError(
    "Give PORT or HOST:PORT, such as 9464, 0.0.0.0:9464 or [::1]:9464.",
  );
}
