// The worker that runs SQL on a past state. SQLite reads without waiting, so this thread sleeps while a page is fetched.
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import type { Value } from "../rows/values.js";
import { answerOf } from "./answers.js";
import type { Call } from "./calls.js";
import { type Bindings, Cursors, queryFailureOf } from "./cursors.js";
import { FAILED, type PageRequest, type PageWindow, WAITING } from "./page-window.js";
import { bindValue, loadWasm, valuesOf, type Wasm, type WasmStatement } from "./wasm.js";

const VFS = "stillopen";
const port = parentPort as MessagePort;
const { state, bytes, pageSize, lastPage } = workerData as PageWindow;
let window = { first: 0, count: 0 };

/** Undefined if it could not be fetched. The other thread knows why. */
function imageOf(page: number): Uint8Array | undefined {
  if (page < window.first || page >= window.first + window.count) {
    const isScan = page >= window.first && page < window.first + window.count + 8;
    const request: PageRequest = { first: page, count: isScan ? bytes.length / pageSize : 1 };
    Atomics.store(state, 0, WAITING);
    port.postMessage(request);
    Atomics.wait(state, 0, WAITING);
    const count = Atomics.load(state, 0);
    window = { first: page, count: Math.max(count, 0) };
    if (count === FAILED) return undefined;
  }
  const start = (page - window.first) * pageSize;
  return bytes.subarray(start, start + pageSize);
}

/** A file system with one file, which never changes. */
function installFileSystem(sqlite: Wasm): void {
  const { capi, wasm } = sqlite;
  const [io, vfs] = [new capi.sqlite3_io_methods(), new capi.sqlite3_vfs()];
  const builtIn = new capi.sqlite3_vfs(capi.sqlite3_vfs_find(null));
  for (const member of ["$xRandomness", "$xSleep", "$xCurrentTime", "$xCurrentTimeInt64"])
    Reflect.set(vfs, member, Reflect.get(builtIn, member));
  Object.assign(io, { $iVersion: 1 });
  Object.assign(vfs, { $iVersion: 2, $szOsFile: 8, $mxPathname: 64 });
  const done = (): 0 => capi.SQLITE_OK;
  const refused = (): 8 => capi.SQLITE_READONLY;
  sqlite.vfs.installVfs({
    io: {
      struct: io,
      methods: {
        xRead(_file, target, length, offset) {
          const page = Math.floor(Number(offset) / pageSize) + 1;
          const image = page <= lastPage ? imageOf(page) : undefined;
          const start = Number(offset) % pageSize;
          if (image) wasm.heap8u().set(image.subarray(start, start + length), target);
          else wasm.heap8u().fill(0, target, target + length);
          if (page > lastPage) return capi.SQLITE_IOERR_SHORT_READ;
          return image ? capi.SQLITE_OK : capi.SQLITE_IOERR_READ;
        },
        xFileSize(_file, size) {
          wasm.poke64(size, BigInt(lastPage * pageSize));
          return capi.SQLITE_OK;
        },
        xDeviceCharacteristics: () => capi.SQLITE_IOCAP_IMMUTABLE,
        xFileControl: () => capi.SQLITE_NOTFOUND,
        xSectorSize: () => pageSize,
        xClose: done,
        xLock: done,
        xUnlock: done,
        xWrite: refused,
        xTruncate: refused,
        xSync: refused,
      },
    },
    vfs: {
      struct: vfs,
      name: VFS,
      methods: {
        xOpen(_vfs, _name, file, flags) {
          if (!(flags & capi.SQLITE_OPEN_MAIN_DB)) return capi.SQLITE_CANTOPEN;
          new capi.sqlite3_file(file).$pMethods = io.pointer;
          return capi.SQLITE_OK;
        },
        xAccess(_vfs, _name, _flags, exists) {
          wasm.poke32(exists, 0);
          return capi.SQLITE_OK;
        },
        xFullPathname(_vfs, name, length, target) {
          wasm.cstrncpy(target, name, length);
          return capi.SQLITE_OK;
        },
        xDelete: refused,
      },
    },
  });
}

function bind(sqlite: Wasm, statement: WasmStatement, bindings: Bindings): void {
  const entries = Array.isArray(bindings)
    ? bindings.map((value, at): [number, Value] => [at + 1, value])
    : Object.entries(bindings).map(([name, value]): [number, Value] => [
        sqlite.capi.sqlite3_bind_parameter_index(statement, name),
        value,
      ]);
  for (const [index, value] of entries) bindValue(sqlite, statement, index, value);
}

function open(sqlite: Wasm): Cursors {
  installFileSystem(sqlite);
  const database = new sqlite.oo1.DB({ filename: "past", flags: "r", vfs: VFS });
  database.exec("PRAGMA temp_store = MEMORY; PRAGMA cell_size_check = ON");
  // In the words and with the number that the other build gives.
  const explained = <T>(work: () => T): T => {
    try {
      return work();
    } catch (error) {
      const errcode = Reflect.get(Object(error), "resultCode");
      if (typeof errcode !== "number") throw error;
      throw Object.assign(new Error(sqlite.capi.sqlite3_errmsg(database)), { errcode });
    }
  };
  return new Cursors({
    columnsOf(sql) {
      const statement = explained(() => database.prepare(sql));
      const names = statement.columnCount > 0 ? statement.getColumnNames() : [];
      statement.finalize();
      return names;
    },
    *rowsOf(sql, bindings) {
      const statement = explained(() => database.prepare(sql));
      try {
        bind(sqlite, statement, bindings);
        while (explained(() => statement.step())) yield valuesOf(sqlite, statement);
      } finally {
        statement.finalize();
      }
    },
  });
}

void loadWasm().then((sqlite) => {
  let cursors: Cursors | undefined;
  port.on("message", (call: Call) => {
    port.postMessage(
      answerOf(
        () => (cursors ??= open(sqlite)),
        call,
        (error) => queryFailureOf(error, "at this point"),
      ),
    );
  });
});
