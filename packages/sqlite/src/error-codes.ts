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
  19: "CONSTRAINT",
  26: "NOTADB",
};
const EXTENDED: Record<number, string> = { 267: "CORRUPT_VTAB", 4874: "IOERR_SHMSIZE" };

/** The name that Node or SQLite gives a failure. The bindings give SQLite's only as a number. */
export function codeOf(error: unknown): string {
  const { code, errcode } = Object(error);
  if (typeof errcode !== "number") return String(code);
  return `SQLITE_${EXTENDED[errcode] ?? PRIMARY[errcode & 0xff] ?? errcode}`;
}

/** Words of SQLite's messages, with the failure's number. */
const BY_MESSAGE = Object.entries({
  "database is locked": 5,
  "readonly database": 8,
  "disk I/O error": 10,
  "image is malformed": 11,
  "disk is full": 13,
  "file is not a database": 26,
});

/** For a failure while a statement gives its rows, to which Node 20's binding gives only a message. */
export function withNumber(error: unknown): unknown {
  if (!(error instanceof Error) || error.name !== "Error" || "errcode" in error) return error;
  const [, errcode = 1] = BY_MESSAGE.find(([words]) => error.message.includes(words)) ?? [];
  return Object.assign(error, { errcode });
}
