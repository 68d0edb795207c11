import { readFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
} from "yaml";
import { Failure, fileFailed } from "../failure.js";
import type { Keys, Shape } from "./shape.js";
import { BadValue, parsedValue, withVariables } from "./values.js";

/** A value is worked out when it is asked for, so a restore does not need the variables that only protect does. */
export type Value = () => unknown;
export type Mapping = { readonly [key: string]: Entry | undefined };
export type Entry = Value | Mapping | Entry[];

const MOST_BYTES = 2 ** 20;
/** A mapping may take its keys from one that does so too, to this depth. */
const MOST_MERGES = 8;

/** Reads and checks a configuration file. A mistake is named by its line and its key. */
export async function readConfig(file: string, shape: Shape): Promise<Mapping> {
  const bytes = await readFile(file).catch((error) => {
    throw fileFailed(`read the configuration file ${file}`, error);
  });
  return new Reader(file, bytes).read(shape);
}

class Reader {
  readonly #file: string;
  readonly #lines = new LineCounter();
  readonly #document: Document.Parsed;
  #mergesLeft = 10_000;

  constructor(file: string, bytes: Buffer) {
    this.#file = file;
    const text = this.#decoded(bytes);
    // Every scalar stays text, so that 007 is no number and "no" is a name where one is wanted.
    this.#document = parseDocument(text, {
      schema: "failsafe",
      lineCounter: this.#lines,
      prettyErrors: false,
      uniqueKeys: false,
    });
    const [error] = [...this.#document.errors, ...this.#document.warnings];
    if (!error) return;
    const { line } = this.#lines.linePos(error.pos[0]);
    // The parser's own message can quote the file, and so a secret.
    const reason = error.code.toLowerCase().replaceAll("_", " ");
    throw this.#failure(
      `line ${line}: this is not valid YAML (${reason})`,
      syntaxHint(text.split("\n")[line - 1] ?? ""),
      { line },
    );
  }

  read(shape: Shape): Mapping {
    const { contents } = this.#document;
    if (!contents)
      throw this.#failure(
        "line 1: the file has no settings",
        "Give it sources: and repositories:.",
        { line: 1 },
      );
    return this.#entry(contents, shape, "") as Mapping;
  }

  #decoded(bytes: Buffer): string {
    if (bytes.length > MOST_BYTES)
      throw this.#failure("which is over 1 MiB, is no configuration file", "Check the path.", {});
    const encoding = { fffe: "utf-16le", feff: "utf-16be" }[bytes.toString("hex", 0, 2)] ?? "utf-8";
    const text = new TextDecoder(encoding).decode(bytes).replace(/\r\n?/g, "\n");
    const odd = /[\ufffd\0]|^[ \t]*\u00a0|[:-]\u00a0/m.exec(text);
    if (!odd) return text;
    const line = text.slice(0, odd.index).split("\n").length;
    throw odd[0].endsWith("\u00a0")
      ? this.#failure(
          `line ${line}: there is a no-break space where YAML needs a plain one`,
          "Type the line's spaces again.",
          { line },
        )
      : this.#failure(`line ${line}: this is not UTF-8 text`, "Save the file as UTF-8.", { line });
  }

  #entry(written: unknown, shape: Shape, key: string, near: unknown = written): Entry {
    const node = this.#resolved(written, key);
    const isBlank =
      node === null ||
      (isScalar(node) && node.type === "PLAIN" && /^(~|null|)$/.test(String(node.value ?? "")));
    if (isBlank || (isScalar(node) && node.value === "" && shape.is !== "value"))
      throw this.#mistake(
        near,
        key,
        "has no value",
        "Give it one, or remove the line. What belongs to a key is indented under it.",
      );
    if (shape.is === "list") {
      const items = isSeq(node) ? node.items : [node];
      return items.map((item, index) =>
        this.#entry(item, shape.item, isSeq(node) ? `${key}[${index}]` : key),
      );
    }
    if (shape.is === "mapping") return this.#mapping(node, shape, key);
    if (!isScalar(node))
      throw this.#mistake(
        node,
        key,
        "takes one value, not a list or a mapping",
        'Check the indentation. A value with ": " in it needs quotes.',
      );
    const text = String(node.value);
    const value = (): unknown => {
      try {
        if (/^[“”‘’]/.test(text))
          throw new BadValue("starts with a curly quote", 'Use straight quotes: ".');
        const filled = withVariables(text);
        if (filled === "" && shape.help !== "")
          throw new BadValue("is empty", "Give it a value, or remove the line.");
        return parsedValue(shape.option, filled, dirname(resolve(this.#file)));
      } catch (error) {
        if (error instanceof BadValue) throw this.#mistake(node, key, error.message, error.hint);
        if (error instanceof Failure)
          throw this.#mistake(
            node,
            key,
            `is refused. ${error.message.slice(0, -1)}`,
            error.hint ?? "",
          );
        throw error;
      }
    };
    if (!text.includes("${")) value();
    return value;
  }

  #mapping(node: unknown, { keys, main }: Extract<Shape, { is: "mapping" }>, key: string): Mapping {
    if (main && isScalar(node)) return { [main]: this.#entry(node, keys[main] as Shape, key) };
    const found = this.#pairs(node, keys, key, MOST_MERGES);
    if (main && !found[main])
      throw this.#mistake(
        node,
        key,
        `lacks the key ${main}`,
        `Add ${main}:, or give only that, with no key.`,
      );
    return found;
  }

  #pairs(node: unknown, keys: Keys, within: string, depth: number): Mapping {
    if (!isMap(node) || depth === 0 || this.#mergesLeft-- < 0)
      throw this.#mistake(
        node,
        within,
        "is not a mapping of keys to values",
        'Write each as "key: value", with a space after the colon.',
      );
    const [merged, own]: [Mapping[], Record<string, Entry>] = [[], {}];
    for (const pair of node.items) {
      const name = isScalar(pair.key) ? String(pair.key.value) : "";
      const key = within === "" ? name : `${within}.${name}`;
      if (name.startsWith("x-")) continue;
      if (name === "<<") {
        const from = this.#resolved(pair.value, key);
        for (const each of isSeq(from) ? from.items : [from])
          merged.unshift(this.#pairs(this.#resolved(each, key), keys, within, depth - 1));
      } else if (!Object.hasOwn(keys, name)) {
        // What is no word may be a value that has slipped, such as a secret.
        const shown = /^[\w-]{1,40}$/.test(name) ? key : within;
        throw this.#mistake(
          pair.key,
          shown,
          shown === key ? "is not a key that belongs here" : "has a key that does not belong there",
          keyHint(name, keys),
        );
      } else if (Object.hasOwn(own, name)) {
        throw this.#mistake(pair.key, key, "is given twice", "Remove one of the two.");
      } else own[name] = this.#entry(pair.value, keys[name] as Shape, key, pair.key);
    }
    return Object.assign({}, ...merged, own);
  }

  #resolved(node: unknown, key: string): unknown {
    if (!isAlias(node)) return node;
    const target = node.resolve(this.#document);
    if (target) return target;
    throw this.#mistake(
      node,
      key,
      "names an anchor that is not there",
      "A value that starts with * needs quotes.",
    );
  }

  #mistake(node: unknown, key: string, problem: string, hint: string): Failure {
    const { line } = this.#lines.linePos((isNode(node) && node.range?.[0]) || 0);
    return this.#failure(`line ${line}: ${key || "the file"} ${problem}`, hint, { line, key });
  }

  #failure(problem: string, hint: string, details: { line?: number; key?: string }): Failure {
    const file = this.#file;
    return new Failure({
      code: "INVALID_ARGUMENT",
      message: `${file}, ${problem}.`,
      hint,
      details: { file, ...details },
    });
  }
}

function syntaxHint(line: string): string {
  if (line.startsWith("```"))
    return "The line is a Markdown fence. Remove it, and the one at the end.";
  if (/^ *\t/.test(line)) return "The line is indented with a tab. YAML takes only spaces.";
  if (/[[{].*\$\{/.test(line.replace(/^[^[{]*\$\{/, "")))
    return "Within [ ] or { }, a value with a variable needs quotes.";
  return 'Check the indentation here and in the line before, and that quotes and brackets are closed. A value with ": " in it needs quotes.';
}

function keyHint(name: string, keys: Keys): string {
  const plain = (text: string): string => text.toLowerCase().replace(/[^a-z0-9]/g, "");
  const typed = plain(name);
  const shared = (other: string): number => {
    const [start, end] = [0, -1].map((from) => {
      const at = (index: number): number => (from === 0 ? index : -1 - index);
      let length = 0;
      while (length < typed.length && typed.at(at(length)) === other.at(at(length))) length++;
      return length;
    });
    return (
      Math.min((start ?? 0) + (end ?? 0), typed.length, other.length) /
      Math.max(typed.length, other.length)
    );
  };
  const [likely] = Object.keys(keys)
    .filter((key) => shared(plain(key)) >= 0.65)
    .sort((a, b) => shared(plain(b)) - shared(plain(a)));
  return likely
    ? `Did you mean ${likely}?`
    : `Check its indentation. These belong here: ${Object.keys(keys).join(", ")}.`;
}
