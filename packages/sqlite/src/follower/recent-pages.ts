// The last images of pages, since a checkpoint may overwrite the one in the file before the next commit is
// copied. All the databases of a process share them, and the oldest place is used again first.
import type { PageTerms } from "../state/page-terms.js";

const ROOM_BYTES = 8 * 2 ** 20;
const SLOTS = 2 ** 15;

/** It takes memory only as it is written to. */
let room: Buffer | undefined;
let nextPlace = 0;
/** Where in the room each page was last put. Pages share these slots. */
const places = new Int32Array(SLOTS);

/** The page as the terms know it, if it is still here. The caller may change it to the next image. */
export function recentImageOf(page: number, terms: PageTerms): Buffer | undefined {
  const start = places[slotOf(page, terms)] as number;
  const image = room?.subarray(start, start + terms.pageSize);
  return image && terms.matches(page, image) ? image : undefined;
}

/** Returns its copy of the image. */
export function keepImage(page: number, terms: PageTerms, image: Buffer): Buffer {
  room ??= Buffer.allocUnsafeSlow(ROOM_BYTES);
  const start = nextPlace + image.length > ROOM_BYTES ? 0 : nextPlace;
  nextPlace = start + image.copy(room, start);
  places[slotOf(page, terms)] = start;
  return room.subarray(start, nextPlace);
}

function slotOf(page: number, { seedNumber }: PageTerms): number {
  return (page + seedNumber) % SLOTS;
}
