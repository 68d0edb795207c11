// Freezes what this build writes: `pnpm freeze`. Once a version is released, its folder stays.
import "./host-name.js";
import { mkdirSync, rmSync } from "node:fs";
import zlib from "node:zlib";
import { SIZES } from "@stillopen/core/internal";
import { local } from "@stillopen/driver-local";
import { FORMAT_VERSION } from "@stillopen/objects/internal";
import * as sources from "./make-sources.js";
import * as stores from "./make-stores.js";
import { frozenPath, PASSPHRASE, PLAIN } from "./record.js";
import { at, bucket } from "./workshop.js";

if (!zlib.zstdCompress) throw new Error("Use Node 22.15 or later, which can write zstd.");
// So that a few records make several blocks, and a clear of them several pieces.
Object.assign(SIZES, { copyBlockBytes: 400, pieceBytes: 150 });

rmSync(frozenPath(FORMAT_VERSION), { recursive: true, force: true });
mkdirSync(frozenPath(FORMAT_VERSION));
await stores.freezeStore("disk-store", local(at("disk-store")), {});
for (const [suffix, options] of [
  ["", PLAIN],
  ["-encrypted", { passphrase: PASSPHRASE }],
]) {
  await stores.freezeStore(`bucket-store${suffix}`, bucket(`bucket-store${suffix}`), options);
  await stores.freezeRepository(`repository${suffix}`, options);
  await sources.freezeFleet(`fleet${suffix}`, options);
}
await stores.freezeRepository("repository-lz4", { ...PLAIN, compressor: "lz4" });
await stores.freezeUsed();
await stores.freezeLocked("locked-repository");
await sources.freezeDatabaseRepository("sqlite-repository");
await sources.freezeLargeCommit("sqlite-pieces");
await sources.freezeDatabase("sqlite-database");
await sources.freezeStandby("sqlite-standby");
await sources.freezeFolderRepository("folder-repository");
await sources.freezeFolder("folder");
await sources.freezeGroup("group");
rmSync(at(), { recursive: true });
