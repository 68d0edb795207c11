import { type BigIntStats, fstatSync } from "node:fs";

/**
 * Node keeps the last plain stat in a buffer that realpathSync reads too. If that was of a pipe,
 * later imports stop following links, and fail under pnpm. Bigint stats have a buffer of their own.
 */
export function statsOf(fd: number): BigIntStats {
  return fstatSync(fd, { bigint: true });
}
