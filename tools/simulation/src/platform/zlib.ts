// What the product gets for node:zlib. It has no zstd, so that a seed runs the same on every Node.
export { crc32 } from "node:zlib";
export default {};
