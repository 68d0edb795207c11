import { addressOf, ID_BYTES } from "../address.js";
import { byteString } from "../bytes.js";
import type { Change } from "../commit.js";
import type { StorageWrite } from "../contracts/data-set-storage.js";
import type { Image } from "../tally.js";

const NO_IMAGE = -1;
export const TERM_IMAGE = -2;

const SHORT_KEY_BYTES = 64;
const scratch = Buffer.allocUnsafe(ID_BYTES + SHORT_KEY_BYTES);

/**
 * A change that stays in its frame until it is looked at. An updater reads every other updater's
 * changes and needs few of them, and a view of some bytes costs more than all the rest.
 */
export class FramedChange implements Change, StorageWrite {
  readonly frame: Buffer;
  dataSet = 0;
  keyAt = 0;
  keyBytes = 0;
  beforeAt = 0;
  /** These two may also be NO_IMAGE, and the first TERM_IMAGE. */
  beforeBytes = NO_IMAGE;
  afterBytes = NO_IMAGE;
  afterAt = 0;

  constructor(frame: Buffer) {
    this.frame = frame;
  }

  get key(): Buffer {
    return addressOf(this.dataSet, this.frame.subarray(this.keyAt, this.keyAt + this.keyBytes));
  }

  get before(): Image {
    if (this.beforeBytes === NO_IMAGE) return undefined;
    if (this.beforeBytes === TERM_IMAGE) return this.frame.readUInt32BE(this.beforeAt);
    return this.frame.subarray(this.beforeAt, this.beforeAt + this.beforeBytes);
  }

  get after(): Buffer | undefined {
    return this.afterBytes === NO_IMAGE
      ? undefined
      : this.frame.subarray(this.afterAt, this.afterAt + this.afterBytes);
  }

  get value(): Buffer | undefined {
    return this.after;
  }
}

/** `byteString(change.key)`. */
export function nameOfChange(change: Change): string {
  if (!(change instanceof FramedChange) || change.keyBytes > SHORT_KEY_BYTES)
    return byteString(change.key);
  const { frame, keyAt, keyBytes } = change;
  scratch.writeUIntBE(change.dataSet, 0, ID_BYTES);
  for (let index = 0; index < keyBytes; index++)
    scratch[ID_BYTES + index] = frame[keyAt + index] as number;
  return scratch.toString("latin1", 0, ID_BYTES + keyBytes);
}

/** Of its key and both images. */
export function sizeOfChange(change: Change): number {
  if (change instanceof FramedChange) {
    return (
      ID_BYTES + change.keyBytes + Math.max(change.beforeBytes, 0) + Math.max(change.afterBytes, 0)
    );
  }
  const { key, before, after } = change;
  return key.length + (typeof before === "object" ? before.length : 0) + (after?.length ?? 0);
}

/** What applying it writes. */
export function writeOf(change: Change): StorageWrite {
  return change instanceof FramedChange ? change : { key: change.key, value: change.after };
}
