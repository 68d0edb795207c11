import { getHeapStatistics } from "node:v8";
import { LIMITS } from "@stillopen/store";
import prettyBytes from "pretty-bytes";
import { badInput, type Failure } from "../failure.js";
import { FORMAT_HINT } from "./diagnose.js";

const MIB = 2 ** 20;
/** Room for the largest value, even with every byte escaped. */
const MAX_LINE_BYTES = 10 * LIMITS.valueBytes;
/** The record's own braces, and those of its `types`. */
const MAX_DEPTH = LIMITS.nesting + 2;
/** A date, a bigint or a number is far longer as text than as stored. None is longer than this. */
const STAND_IN_BYTES = 32;
/** `types` can repeat every name, and can give two more parts for each one of the value. */
const [MAX_TEXT_BYTES, MAX_PARTS] = [2 * LIMITS.valueBytes + MIB, 3 * LIMITS.valueBytes];
/**
 * What parsing and checking can take for each. A property may give its object a shape of its own, and
 * one that is named by a number an array with room for all lower numbers.
 */
const HEAP_BYTES = { part: 64, container: 64, property: 224, numberedProperty: 640 };
/** The rest is for the record before it, and for the store. */
const HEAP_SHARE = 0.45;

const [QUOTE, BACKSLASH, SPACE, COMMA, COLON, LETTER_U] = Buffer.from('"\\ ,:u');
const [OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from("[]{}");

/**
 * Measures a long line as it comes, without parsing it. JSON.parse cannot be stopped, and a line
 * that outgrows the heap ends the process.
 */
export class LineGauge {
  #bytes = 0;
  #parts = 0;
  #containers = 0;
  #propertyHeapBytes = 0;
  #startsWithDigit = false;
  #depth = 0;
  #deepest = 0;
  /** In strings and numbers, beyond the length of a stand-in. An escape counts as one. */
  #textBytes = 0;
  #tokenBytes = 0;
  #inString = false;
  /** How many bytes of an escape are still to come, or -1 just after its backslash. */
  #escapeLeft = 0;
  /** Beyond ASCII, a JavaScript string can take two bytes for every character. */
  #isWide = false;

  /** Why the line cannot be imported, as soon as that shows. */
  add(bytes: Buffer): Failure | undefined {
    this.#bytes += bytes.length;
    for (let at = 0; at < bytes.length; at++) {
      const byte = bytes[at] as number;
      if (this.#inString) this.#inText(byte);
      else this.#inStructure(byte);
    }
    return this.#problem();
  }

  #inText(byte: number): void {
    if (this.#escapeLeft < 0) this.#escapeLeft = byte === LETTER_U ? 4 : 0;
    else if (this.#escapeLeft > 0) this.#escapeLeft--;
    else if (byte === QUOTE) this.#inString = false;
    else {
      if (this.#tokenBytes === 0) this.#startsWithDigit = byte >= 0x30 && byte <= 0x39;
      if (byte === BACKSLASH) this.#escapeLeft = -1;
      else if (byte > 0x7f) this.#isWide = true;
      if (++this.#tokenBytes > STAND_IN_BYTES) this.#textBytes++;
    }
  }

  #inStructure(byte: number): void {
    if (byte === QUOTE) this.#inString = true;
    else if (byte === COMMA || byte === COLON) {
      this.#parts++;
      if (byte === COLON)
        this.#propertyHeapBytes +=
          HEAP_BYTES[this.#startsWithDigit ? "numberedProperty" : "property"];
      this.#tokenBytes = 0;
    } else if (byte === OPEN_ARRAY || byte === OPEN_OBJECT) {
      this.#containers++;
      this.#deepest = Math.max(this.#deepest, ++this.#depth);
    } else if (byte === CLOSE_ARRAY || byte === CLOSE_OBJECT) this.#depth--;
    else if (byte > 0x7f) this.#isWide = true;
    else if (byte > (SPACE as number) && ++this.#tokenBytes > STAND_IN_BYTES) this.#textBytes++;
  }

  #problem(): Failure | undefined {
    if (this.#deepest > MAX_DEPTH)
      return badInput(`It is nested more than ${LIMITS.nesting} deep.`, "Flatten the value.");
    if (this.#textBytes > MAX_TEXT_BYTES || this.#parts > MAX_PARTS) {
      const message = `It is longer than any record: a value holds at most ${sizeOf(LIMITS.valueBytes)}.`;
      return badInput(message, "Split it over several records.");
    }
    if (this.#bytes > MAX_LINE_BYTES)
      return badInput(`It is longer than ${sizeOf(MAX_LINE_BYTES)}.`, FORMAT_HINT);
    const heapBytes =
      (this.#bytes + this.#textBytes) * (this.#isWide ? 2 : 1) +
      this.#parts * HEAP_BYTES.part +
      this.#propertyHeapBytes +
      this.#containers * HEAP_BYTES.container;
    const limit = getHeapStatistics().heap_size_limit;
    if (heapBytes <= limit * HEAP_SHARE) return undefined;
    return badInput(
      `It is too large to be read with a heap of ${sizeOf(limit)}.`,
      `Split it over several records: a value holds at most ${sizeOf(LIMITS.valueBytes)}. If it is within that, raise --max-old-space-size in NODE_OPTIONS.`,
    );
  }
}

function sizeOf(bytes: number): string {
  return prettyBytes(bytes, { binary: true });
}
