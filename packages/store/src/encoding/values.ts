import { types } from "node:util";
import { asBuffer, damaged, refusePromise, StillOpenError } from "@stillopen/core/internal";
import { Packr } from "msgpackr";
import { checkLimit, LIMITS } from "../limits.js";

const packr = new Packr({
  useRecords: false,
  mapsAsObjects: true,
  variableMapSize: true,
  copyBuffers: true,
  int64AsType: "bigint",
  useToJSON: false,
});

const scratch = Buffer.alloc(2048);

/** MessagePack. A value that would not come back the same is refused. */
export function encodeValue(value: unknown): Buffer {
  if (value === undefined) {
    throw new StillOpenError("INVALID_ARGUMENT", "A value cannot be undefined.", {
      hint: "Store null, or delete the record.",
    });
  }
  const survey = new Survey();
  survey.visit(value);
  const bytes = survey.hasNegativeZero ? packWithNegativeZeros(value) : packr.pack(value);
  checkValueSize(bytes.length);
  return bytes;
}

export function decodeValue(bytes: Uint8Array): unknown {
  try {
    // msgpackr hangs a DataView on the buffer that it is given, which costs more than copying a small value.
    if (bytes.length > scratch.length) return packr.unpack(asBuffer(bytes).subarray());
    scratch.set(bytes);
    return packr.unpack(scratch, bytes.length);
  } catch {
    throw damaged("A stored value is not MessagePack.");
  }
}

function checkValueSize(bytes: number): void {
  checkLimit(
    "The value's size in bytes",
    bytes,
    LIMITS.valueBytes,
    "Split it over several records.",
  );
}

/** Walks a value before it is packed. */
class Survey {
  hasNegativeZero = false;
  readonly #path: (string | number)[] = [];
  /** Never more than the packed size, so that a huge value is refused before it is packed. */
  #bytes = 0;

  visit(value: unknown): void {
    this.#bytes += typeof value === "string" || types.isUint8Array(value) ? value.length + 1 : 1;
    checkValueSize(this.#bytes);
    if (typeof value === "string") {
      if (!value.isWellFormed()) this.#refuse("a string with half a surrogate pair");
    } else if (typeof value === "bigint") {
      if (value < -(2n ** 63n) || value >= 2n ** 64n) this.#refuse("a bigint beyond 64 bits");
    } else if (typeof value === "function" || typeof value === "symbol") {
      this.#refuse(`a ${typeof value}`);
    } else if (Object.is(value, -0)) {
      this.hasNegativeZero = true;
    } else if (typeof value === "object" && value !== null && !types.isUint8Array(value)) {
      this.#visitObject(value);
    }
  }

  #visitObject(value: object): void {
    const prototype: unknown = Object.getPrototypeOf(value);
    if (
      Object.getOwnPropertySymbols(value).some((name) =>
        Object.prototype.propertyIsEnumerable.call(value, name),
      )
    ) {
      this.#refuse("an object with a property named by a symbol");
    } else if (prototype === Date.prototype) {
      if (Number.isNaN((value as Date).getTime())) this.#refuse("an invalid Date");
    } else if (Array.isArray(value) && Array.isArray(prototype)) {
      for (const [index, element] of (value as unknown[]).entries())
        this.#visitPart(index, element);
      if (Object.keys(value).length > (value as unknown[]).length)
        this.#refuse("an array with named properties");
    } else if (prototype === Object.prototype || isPlainElsewhere(prototype)) {
      for (const name of Object.keys(value)) {
        if (name === "__proto__") this.#refuse("a property named __proto__");
        this.visit(name);
        this.#visitPart(name, Reflect.get(value, name));
      }
    } else {
      refusePromise(this.#where(), value);
      this.#refuse(`an instance of ${value.constructor?.name ?? "a class"}`);
    }
  }

  #visitPart(step: string | number, part: unknown): void {
    const depth = this.#path.push(step);
    checkLimit("The value's nesting", depth, LIMITS.nesting, "Does it refer to itself?");
    this.visit(part);
    this.#path.pop();
  }

  #where(): string {
    return `value${this.#path.map((step) => `[${JSON.stringify(step)}]`).join("")}`;
  }

  #refuse(what: string): never {
    throw new StillOpenError(
      "INVALID_ARGUMENT",
      `${this.#where()} is ${what}, which cannot be stored.`,
      {
        hint: "Use null, booleans, numbers, bigints, strings, Dates, Uint8Arrays, arrays and plain objects.",
      },
    );
  }
}

/** Test runners and `vm` make plain objects whose prototype is another realm's. */
function isPlainElsewhere(prototype: unknown): boolean {
  return (
    prototype === null ||
    (Object.getPrototypeOf(prototype) === null && Object.hasOwn(Object(prototype), "isPrototypeOf"))
  );
}

/** msgpackr writes -0 as the integer 0. So a random float goes in its place, and is then overwritten. */
function packWithNegativeZeros(value: unknown): Buffer {
  const marker = -(1 + Math.random()) * 2 ** -1000;
  const mark = (part: unknown): unknown => {
    if (Object.is(part, -0)) return marker;
    if (Array.isArray(part)) return part.map(mark);
    if (typeof part !== "object" || !part || part instanceof Date || types.isUint8Array(part)) {
      return part;
    }
    return Object.fromEntries(Object.entries(part).map(([name, each]) => [name, mark(each)]));
  };
  const bytes = packr.pack(mark(value));
  const packedMarker = packr.pack(marker);
  for (let at = bytes.indexOf(packedMarker); at >= 0; at = bytes.indexOf(packedMarker, at)) {
    bytes.writeDoubleBE(-0, at + 1);
  }
  return bytes;
}
