import { randomUUID } from "node:crypto";
import { type BigIntStats, readdirSync, statSync } from "node:fs";
import { join, sep } from "node:path";
import type { PatternMatch, PatternScan, SourcePattern } from "@stillopen/core";
import { fingerprintAt } from "@stillopen/source-kit/files";
import { codeOf } from "./error-codes.js";
import { guarded } from "./failure.js";
import { KIND } from "./pages.js";

/** What SQLite keeps beside a database, and the folders that we do. */
const NO_DATABASE = /-(wal|shm|journal|stillopen)$|-replaced-\d|^lost\+found$/;
/** A folder's time is coarse on some file systems, so a change this recent may not be its last. */
const SETTLED_MS = 3000;

interface Entry {
  readonly name: string;
  readonly isFolder: boolean;
  readonly isLink: boolean;
  /** The same for two paths to one file. */
  readonly file: string;
}

/** Every SQLite database that matches a path with `*` or `**` in it, now and later. */
export class SqlitePattern implements SourcePattern {
  readonly kind = KIND;
  readonly location: string;
  readonly #folder: string;
  readonly #watchId = randomUUID();
  /** One for each part of a name. Undefined stands for `**`. */
  readonly #parts: readonly (RegExp | undefined)[];
  readonly #open: (path: string) => Promise<PatternMatch>;
  /** By path. A folder is read again only once it has changed. */
  #listings = new Map<string, { version: string; entries: readonly Entry[] }>();

  /** `path` is absolute. */
  constructor(path: string, open: (path: string) => Promise<PatternMatch>) {
    const parts = path.split(sep);
    const fixed = parts.findIndex((part) => part.includes("*"));
    const rest = [...parts.slice(fixed), ...(parts.at(-1) === "**" ? ["*"] : [])];
    this.location = `sqlite:${path}`;
    this.#folder = parts.slice(0, fixed).join(sep) + sep;
    this.#parts = rest.map((part) => (part === "**" ? undefined : expressionOf(part)));
    this.#open = open;
  }

  scan(): Promise<PatternScan> {
    return guarded(this.location, () => this.#scan());
  }

  matches(name: string): boolean {
    const parts = name.split("/");
    if (parts.some((part) => /^\.{0,2}$/.test(part) || part.includes(sep))) return false;
    const reached = parts.reduce((steps, part) => this.#after(steps, part), [0]);
    return reached.includes(this.#parts.length);
  }

  open(name: string): Promise<PatternMatch> {
    return this.#open(join(this.#folder, name));
  }

  #scan(): PatternScan {
    const [earlier, byFile] = [this.#listings, new Map<string, string>()];
    this.#listings = new Map();
    const visit = (below: string, steps: readonly number[]): void => {
      for (const { name, isFolder, isLink, file } of this.#entriesOf(below, steps, earlier)) {
        if (isFolder) {
          // `**` follows no link, since one may lead back up.
          visit(`${below}${name}/`, this.#after(steps, name, !isLink));
        } else if (!isLink || !byFile.has(file)) byFile.set(file, below + name);
      }
    };
    visit("", [0]);
    const stats = statsOf(this.#folder);
    return {
      // With no birth time, a new volume could pass for the old one, so it is known only for as long as we watch.
      folder: stats && fingerprintAt(this.#folder, stats).replace(/:0$/, `:${this.#watchId}`),
      matches: new Map([...byFile].map(([file, name]) => [name, file])),
    };
  }

  /** The files that match, and the folders that may hold some. */
  #entriesOf(
    below: string,
    steps: readonly number[],
    earlier: ReadonlyMap<string, { version: string; entries: readonly Entry[] }>,
  ): readonly Entry[] {
    const folder = join(this.#folder, below);
    const stats = steps.length > 0 ? statsOf(folder) : undefined;
    if (!stats?.isDirectory()) return [];
    const version = `${stats.ino} ${stats.ctimeNs}`;
    const known = earlier.get(folder);
    const entries = known?.version === version ? known.entries : this.#read(folder, steps);
    if (Date.now() - Number(stats.ctimeMs) > SETTLED_MS)
      this.#listings.set(folder, { version, entries });
    return entries;
  }

  #read(folder: string, steps: readonly number[]): Entry[] {
    const end = this.#parts.length;
    return (ifThere(() => readdirSync(folder, { withFileTypes: true })) ?? []).flatMap((entry) => {
      const { name } = entry;
      const reached = this.#after(steps, name);
      const [isMatch, leadsOn] = [reached.includes(end), reached.some((step) => step < end)];
      const stats = (isMatch || (leadsOn && !entry.isFile())) && statsOf(join(folder, name));
      if (!stats || !(stats.isDirectory() ? leadsOn : isMatch && stats.isFile())) return [];
      const file = `${stats.dev} ${stats.ino}`;
      return [{ name, isFolder: stats.isDirectory(), isLink: entry.isSymbolicLink(), file }];
    });
  }

  /** Given the parts of the pattern that can come next, those that can come after one more part of a name. */
  #after(steps: readonly number[], part: string, mayDescend = true): number[] {
    if (NO_DATABASE.test(part)) return [];
    const from = (step: number): number[] => {
      if (step === this.#parts.length) return [];
      const expression = this.#parts[step];
      if (expression) return expression.test(part) ? [step + 1] : [];
      return [...(mayDescend && !part.startsWith(".") ? [step] : []), ...from(step + 1)];
    };
    return [...new Set(steps.flatMap(from))];
  }
}

/** As in a shell, `*` does not stand for a leading dot. No other character is special. */
function expressionOf(part: string): RegExp {
  const literals = part.split(/\*+/).map((text) => text.replace(/[^\w\s]/gu, escaped));
  return new RegExp(`^${part.startsWith("*") ? "(?!\\.)" : ""}${literals.join(".*")}$`, "su");
}

function escaped(character: string): string {
  return `\\u{${character.codePointAt(0)?.toString(16)}}`;
}

function statsOf(path: string): BigIntStats | undefined {
  return ifThere(() => statSync(path, { bigint: true }));
}

/** Any other failure must not pass for a deletion. */
function ifThere<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch (error) {
    if (!["ENOENT", "ENOTDIR", "ELOOP"].includes(codeOf(error))) throw error;
    return undefined;
  }
}
