// SQLite's own WASM build. It opens no file, so it cannot drop the locks of an app in this process.
import type init from "@sqlite.org/sqlite-wasm";
import type { Value } from "../rows/values.js";

export type Wasm = Awaited<ReturnType<typeof init>>;
export type WasmDatabase = InstanceType<Wasm["oo1"]["DB"]>;
export type WasmStatement = ReturnType<WasmDatabase["prepare"]>;

let loading: Promise<Wasm> | undefined;

export function loadWasm(): Promise<Wasm> {
  loading ??= import("@sqlite.org/sqlite-wasm").then(async ({ default: start }) => {
    const wasm = await start({ print() {}, printErr() {} });
    // It would report each failed statement on the console as well.
    Object.assign(wasm.config, { warn() {}, error() {} });
    return wasm;
  });
  return loading;
}

/** The library's own `bind` would store a whole number as an integer, and cut text at a NUL. */
export function bindValue(
  { capi, wasm }: Wasm,
  statement: WasmStatement,
  index: number,
  value: Value,
): void {
  const pointer = statement.pointer as number;
  if (value === null) capi.sqlite3_bind_null(pointer, index);
  else if (typeof value === "bigint") capi.sqlite3_bind_int64(pointer, index, value);
  else if (typeof value === "number") capi.sqlite3_bind_double(pointer, index, value);
  else {
    const isBlob = value instanceof Uint8Array;
    const bytes = isBlob ? value : Buffer.from(typeof value === "string" ? value : value.shown);
    const memory = wasm.alloc(bytes.length + 1);
    wasm.heap8u().set(bytes, memory);
    const bind = isBlob ? wasm.exports.sqlite3_bind_blob : wasm.exports.sqlite3_bind_text;
    bind(pointer, index, memory, bytes.length, capi.SQLITE_TRANSIENT);
    wasm.dealloc(memory);
  }
}

/** The row that a statement stands on. */
export function valuesOf({ capi, wasm }: Wasm, statement: WasmStatement): Value[] {
  const { pointer } = statement;
  const { exports } = wasm;
  const values: Value[] = [];
  for (let [column, count] = [0, exports.sqlite3_column_count(pointer)]; column < count; column++) {
    const type = exports.sqlite3_column_type(pointer, column);
    if (type === capi.SQLITE_NULL) values.push(null);
    else if (type === capi.SQLITE_INTEGER)
      values.push(exports.sqlite3_column_int64(pointer, column));
    else if (type === capi.SQLITE_FLOAT)
      values.push(exports.sqlite3_column_double(pointer, column));
    else {
      const start = exports.sqlite3_column_blob(pointer, column) >>> 0;
      const length = exports.sqlite3_column_bytes(pointer, column);
      const bytes = Buffer.from(wasm.heap8u().buffer, start, length);
      values.push(type === capi.SQLITE_TEXT ? bytes.toString() : new Uint8Array(bytes));
    }
  }
  return values;
}
