import { closeSync, openSync, readFileSync, writeSync } from "node:fs";

const PAGE_BYTES = 8192;
const [FLAGS_AT, LOWER_AT] = [18, 20];
const KINDS = { branch: 1, leaf: 2 };

/** Where the pages of one kind start that have this text. Pages that are no longer in use count too. */
export function pagesWith(file, text, kind) {
  const bytes = readFileSync(file);
  const starts = Array.from({ length: bytes.length / PAGE_BYTES }, (_, n) => n * PAGE_BYTES);
  return starts.filter(
    (at) =>
      bytes.readUInt16LE(at + FLAGS_AT) === KINDS[kind] &&
      bytes.subarray(at, at + PAGE_BYTES).includes(text),
  );
}

/** Lowers one byte of a page's header, so that it lists one entry fewer. Returns how to mend it. */
export function hideLastEntry(file, page) {
  const byte = readFileSync(file)[page + LOWER_AT];
  const put = (value) => {
    const fd = openSync(file, "r+");
    writeSync(fd, Buffer.of(value), 0, 1, page + LOWER_AT);
    closeSync(fd);
  };
  put(byte - 2);
  return () => put(byte);
}
