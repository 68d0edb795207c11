const ROOM_BYTES = 8 * 2 ** 20;

/** Shared by all the databases of a process. It takes memory only as it is written to. */
let room: Buffer | undefined;

/**
 * Where the last image of a page is kept, since a checkpoint may overwrite the one in the file before
 * the next commit is copied. Pages share these places, so check what is there against the page's hash.
 */
export function placeOfPage(page: number, pageSize: number, seed: string | undefined): Buffer {
  room ??= Buffer.allocUnsafeSlow(ROOM_BYTES);
  const shift = seed ? Number.parseInt(seed.slice(0, 4), 16) : 0;
  const start = ((page + shift) * pageSize) % ROOM_BYTES;
  return room.subarray(start, start + pageSize);
}
