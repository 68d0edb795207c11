// What JSON cannot hold is written as a stand-in, and named in the line's third field, `types`,
// which has the shape of the record. So no plain JSON ever means anything but itself.
import { badInput } from "../failure.js";

/** A type's name, or the types within an object or array, by property or index. */
export type Types = string | { [step: string]: Types };

interface Type {
  holds(value: unknown): boolean;
  write(value: never): string | number | null;
  /** May be lenient: a stand-in counts only if writing the result gives it back. */
  read(standIn: string): unknown;
  readonly example: string;
}

const TYPES = new Map<string, Type>(
  Object.entries({
    date: {
      holds: (value) => value instanceof Date,
      write: (date: Date) => date.toISOString(),
      read: (text) => new Date(text),
      example: '"2026-03-01T12:00:00.000Z"',
    },
    bytes: {
      holds: (value) => value instanceof Uint8Array,
      write: (bytes: Uint8Array) => Buffer.from(bytes).toString("base64"),
      read: (text) => Buffer.from(text, "base64"),
      example: '"AQI=" (base64)',
    },
    bigint: {
      holds: (value) => typeof value === "bigint",
      write: String,
      read: BigInt,
      example: '"9007199254740993"',
    },
    number: {
      holds: (value) => typeof value === "number" && !Number.isFinite(value),
      write: String,
      read: Number,
      example: '"NaN", "Infinity" or "-Infinity"',
    },
    "negative-zero": {
      holds: (value) => Object.is(value, -0),
      write: () => 0,
      read: () => -0,
      example: "0",
    },
    undefined: {
      holds: (value) => value === undefined,
      write: () => null,
      read: () => undefined,
      example: "null",
    },
  } satisfies Record<string, Type>),
);

/** Plain JSON for a value, and its types if it needs any. The value is not changed. */
export function toPlain(value: unknown): { plain: unknown; types: Types } | undefined {
  if (typeof value === "string" || value === null) return undefined;
  for (const [name, { holds, write }] of TYPES) {
    if (holds(value)) return { plain: write(value as never), types: name };
  }
  if (typeof value !== "object") return undefined;
  let result: { plain: object; types: Record<string, Types> } | undefined;
  for (const step of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    const part = toPlain(Reflect.get(value, step));
    if (!part) continue;
    result ??= {
      plain: Array.isArray(value) ? [...value] : { ...value },
      types: Object.create(null),
    };
    Reflect.set(result.plain, step, part.plain);
    result.types[step] = part.types;
  }
  return result;
}

/** The same fields as plain JSON, with `types` if any needs them. */
export function withTypes(fields: object): object {
  const typed = toPlain(fields);
  return typed ? { ...(typed.plain as object), types: typed.types } : fields;
}

/** Replaces the stand-ins within `plain`, in place. */
export function applyTypes(
  plain: unknown,
  types: unknown,
  deepest: number,
  path: readonly string[] = [],
): void {
  if (!isObject(types)) throw misfit(path, "must be an object");
  if (path.length > deepest) throw misfit([], "is nested too deeply");
  for (const [step, inner] of Object.entries(types)) {
    const here = [...path, step];
    const isContainer = typeof plain === "object" && plain !== null;
    if (!isContainer || !Object.prototype.propertyIsEnumerable.call(plain, step)) {
      throw misfit(here, "names something that the record does not have");
    }
    const part: unknown = Reflect.get(plain, step);
    if (typeof inner === "string") Reflect.set(plain, step, revive(part, inner, here));
    else applyTypes(part, inner, deepest, here);
  }
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function revive(standIn: unknown, name: string, path: readonly string[]): unknown {
  const type = TYPES.get(name);
  if (!type) throw misfit(path, `must be one of ${[...TYPES.keys()].join(", ")}`);
  try {
    const value = type.read(String(standIn));
    if (type.holds(value) && type.write(value as never) === standIn) return value;
  } catch {
    // Not a date, or not an integer: refused below.
  }
  throw misfit(path, `says ${name}, so the record needs there something like ${type.example}`);
}

function misfit(path: readonly string[], problem: string): Error {
  const where = path.map((step) => `[${JSON.stringify(step.slice(0, 60))}]`).join("");
  return badInput(`types${where} ${problem}.`, "Correct the types field, or leave it out.");
}
