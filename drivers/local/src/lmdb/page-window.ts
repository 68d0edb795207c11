import { readSync } from "node:fs";
import { TreePage } from "./page.js";

const WINDOW_BYTES = 256 * 1024;

/** Consecutive pages of a file. While they are asked for in order, each read takes twice as many as the last. */
export class PageWindow {
  readonly pageBytes: number;
  readonly #bytes = Buffer.allocUnsafeSlow(WINDOW_BYTES);
  readonly #pages: TreePage[] = [];
  #version: object | undefined;
  #first = 0;
  #count = 0;

  constructor(pageBytes: number) {
    this.pageBytes = pageBytes;
    for (let at = 0; at < WINDOW_BYTES; at += pageBytes)
      this.#pages.push(new TreePage(this.#bytes.subarray(at, at + pageBytes)));
  }

  /** It is good until the next call, and undefined past the file's end. No version gets what was read for another. */
  pageOf(version: object, fd: number, number: number): TreePage | undefined {
    const index = version === this.#version ? number - this.#first : -1;
    if (index >= 0 && index < this.#count) return this.#pages[index];
    const { pageBytes } = this;
    const wanted = index === this.#count ? Math.min(2 * index || 1, this.#pages.length) : 1;
    this.#version = undefined;
    const read = readSync(fd, this.#bytes, 0, wanted * pageBytes, number * pageBytes);
    this.#version = version;
    this.#first = number;
    this.#count = Math.floor(read / pageBytes);
    for (let at = 0; at < this.#count; at++) this.#pages[at]?.forget();
    return this.#count > 0 ? this.#pages[0] : undefined;
  }
}
