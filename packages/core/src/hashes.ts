// These two packages are CommonJS. To import one, Node first scans its text for exports, which takes longer
// than all else that a child process or a worker does to start. So they are required.
import { createRequire } from "node:module";
import type * as crc from "@node-rs/crc32";
import type * as xxhash from "@node-rs/xxhash";
import { builtFilesOf } from "./unbundled.js";

const require = createRequire(builtFilesOf("@stillopen/core", import.meta.url));

export const crc32: typeof crc.crc32 = require("@node-rs/crc32").crc32;
export const xxh32: typeof xxhash.xxh32 = require("@node-rs/xxhash").xxh32;
export const xxh64: typeof xxhash.xxh64 = require("@node-rs/xxhash").xxh64;
