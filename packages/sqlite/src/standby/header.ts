/** Fields of a database's header, as SQLite's file format has them. */
const AT = { pageSize: 16, readVersion: 19 };
export const HEADER_BYTES = 100;

export function isWalHeader(header: Buffer): boolean {
  return header[AT.readVersion] === 2;
}

export function pageSizeIn(header: Buffer): number {
  const stored = header.readUInt16BE(AT.pageSize);
  return stored === 1 ? 65_536 : stored;
}
