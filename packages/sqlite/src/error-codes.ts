const PRIMARY: Record<number, string> = {
  1: "ERROR",
  3: "PERM",
  5: "BUSY",
  6: "LOCKED",
  8: "READONLY",
  11: "CORRUPT",
  13: "FULL",
  14: "CANTOPEN",
  15: "PROTOCOL",
  18: "TOOBIG",
  26: "NOTADB",
};
const EXTENDED: Record<number, string> = { 267: "CORRUPT_VTAB", 4874: "IOERR_SHMSIZE" };

/** The name that Node or SQLite gives a failure. The bindings give SQLite's only as a number. */
export function codeOf(error: unknown): string {
  const { code, errcode } = Object(error);
  if (typeof errcode !== "number") return String(code);
  return `SQLITE_${EXTENDED[errcode] ?? PRIMARY[errcode & 0xff] ?? errcode}`;
}
