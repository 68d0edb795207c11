import type {
  Commit,
  CopyRecords,
  Replay,
  RowChange,
  RowCounts,
  SchemaChange,
  Source,
  SqlReader,
  Undone,
  UndoRequest,
} from "@stillopen/core";
import { Comparison, Knowledge } from "../rows/comparison.js";
import { folded } from "../rows/values.js";
import { CopyPages } from "./copy-pages.js";
import { PageLayer } from "./page-layer.js";
import type { Pages } from "./pages.js";

/** A database's past, read in place: the backup's pages, under those that the log has written since. */
export class PageReplay implements Replay {
  readonly #copy: CopyPages;
  readonly #earlier: PageLayer;
  readonly #later: PageLayer;
  readonly #chosen: ReadonlySet<string> | undefined;
  readonly #knowledge = new Knowledge();
  #jumpedTo: PageReplay | undefined;
  #comparison: Comparison | undefined;

  constructor(copy: CopyRecords, tables: readonly string[] | undefined) {
    this.#copy = new CopyPages(copy);
    this.#earlier = new PageLayer(this.#copy, true);
    this.#later = new PageLayer(this.#earlier, false);
    this.#chosen = tables && new Set(tables.map(folded));
  }

  async skip(commit: Commit): Promise<void> {
    this.#comparison = undefined;
    this.#knowledge.forget();
    await this.#earlier.apply(commit);
    this.#later.count = this.#earlier.count;
  }

  add(commit: Commit): Promise<void> {
    this.#comparison = undefined;
    return this.#later.apply(commit);
  }

  jumpTo(other: Replay): void {
    this.#comparison = undefined;
    this.#jumpedTo = other as PageReplay;
  }

  settle(): void {
    if (this.#comparison) this.#knowledge.last = this.#comparison.after;
    else this.#knowledge.forget();
    this.#comparison = undefined;
    this.#later.mergeInto(this.#earlier);
  }

  async tables(): Promise<string[]> {
    const { before, after } = await this.#compare();
    const names = [before, after].flatMap(({ schema }) =>
      schema.objects.flatMap(({ type, name }) => (type === "table" ? [name] : [])),
    );
    return [...new Set(names)];
  }

  async schemaChanges(): Promise<SchemaChange[]> {
    return (await this.#compare()).schemaChanges();
  }

  async count(signal: AbortSignal | undefined): Promise<Map<string, RowCounts>> {
    return (await this.#compare()).count(signal);
  }

  async *changes(signal: AbortSignal | undefined, key?: unknown): AsyncGenerator<RowChange[]> {
    yield* (await this.#compare()).changes(signal, key);
  }

  async *statements(reverse: boolean, signal: AbortSignal | undefined): AsyncGenerator<string> {
    const { statementsOf } = await import("../undo/statements.js");
    yield* statementsOf(await this.#compare(), reverse, signal);
  }

  async undo(source: Source, request: UndoRequest): Promise<Undone> {
    const { undoIn } = await import("../undo/undo.js");
    async function* later(tables: readonly string[]): AsyncGenerator<Comparison> {
      for await (const step of request.later(tables)) yield (step.replay as PageReplay).#compare();
    }
    return undoIn(source, await this.#compare(), later, request);
  }

  async query(signal: AbortSignal | undefined): Promise<SqlReader> {
    const { queryPages } = await import("../query/open.js");
    return queryPages(this.#latest, signal);
  }

  async close(): Promise<void> {
    this.#later.clear();
    this.#earlier.clear();
    this.#copy.close();
    this.#knowledge.shapes.close();
    await this.#jumpedTo?.close();
  }

  get #latest(): Pages {
    return (this.#jumpedTo ?? this).#later;
  }

  async #compare(): Promise<Comparison> {
    this.#comparison ??= await Comparison.open(
      this.#earlier,
      this.#latest,
      this.#jumpedTo ? undefined : this.#later.written(),
      this.#chosen,
      this.#knowledge,
    );
    return this.#comparison;
  }
}
