import {
  checkOptions,
  type LongCallOptions,
  type RowChange,
  type SchemaChange,
  StillOpenError,
} from "@stillopen/core/internal";
import type { Commits } from "@stillopen/store";
import * as v from "valibot";
import { reporterOf } from "../long-call.js";
import type { OptionsOf } from "../options/option.js";
import { diffEntries } from "../options/past.js";
import { Line, type LineOptions, type Subject } from "./line.js";
import { checkTables, lineEntries } from "./log.js";
import { replays, requireReplays } from "./readers.js";
import { RecordRows } from "./record-rows.js";
import { Replays } from "./replays.js";

export interface DiffOptions extends OptionsOf<typeof diffEntries>, LineOptions, LongCallOptions {}

/** The net change of some commits. Read one thing from it at a time, and close it. */
export interface Diff extends AsyncDisposable {
  readonly timeline: string;
  readonly from: number;
  readonly to: number;
  readonly schema: readonly SchemaChange[];
  /** Table by table. They are read as they are asked for, so any number fits. */
  changes(): AsyncGenerator<RowChange>;
  /** For a database: one transaction that makes this change, as statements. */
  statements(): AsyncGenerator<string>;
  close(): Promise<void>;
}

interface Net {
  readonly schema: readonly SchemaChange[];
  rows(): AsyncIterable<readonly RowChange[]>;
  statements?(): AsyncIterable<string>;
  close(): Promise<void>;
}

const position = v.pipe(v.number(), v.safeInteger());
const commitsSchema = v.object({ from: position, to: position });
const OPPOSITES: Partial<Record<string, SchemaChange["action"]>> = {
  create: "drop",
  drop: "create",
};

/** Opens the net change of a commit or of a range, in a repository or in a live source. */
export async function diff(
  of: Subject,
  commits: Commits,
  options: DiffOptions = {},
): Promise<Diff> {
  checkOptions("diff", { ...diffEntries, ...lineEntries }, options);
  await using line = await Line.open(of, options);
  const { from, to } = rangeIn(line, commits);
  const net = await netOf(line, from, to, options);
  const { reverse = false } = options;
  let isClosed = false;
  const checkOpen = (): void => {
    if (isClosed) throw new StillOpenError("CLOSED", "This diff is closed.");
  };
  const close = (): Promise<void> => {
    isClosed = true;
    return net.close();
  };
  return {
    timeline: line.timeline,
    from,
    to,
    schema: reverse ? net.schema.map(reversed) : net.schema,
    async *changes() {
      checkOpen();
      for await (const rows of net.rows()) {
        for (const row of rows) {
          yield reverse ? { ...row, before: row.after, after: row.before } : row;
          checkOpen();
        }
      }
    },
    async *statements() {
      checkOpen();
      requireReplays(line.reader, line.kind, "SQL");
      for await (const statement of net.statements?.() ?? []) {
        yield statement;
        checkOpen();
      }
    },
    close,
    [Symbol.asyncDispose]: close,
  };
}

export function rangeIn({ head }: Line, commits: Commits): { from: number; to: number } {
  const range = typeof commits === "number" ? { from: commits, to: commits } : commits;
  if (!v.is(commitsSchema, range))
    throw new StillOpenError("INVALID_ARGUMENT", "Commits are a position, or { from, to }.");
  const { from, to } = range;
  if (from >= 1 && from <= to && to <= head) return { from, to };
  const what = from === to ? `Position ${from} is` : `Positions ${from} to ${to} are`;
  throw new StillOpenError("OUT_OF_RANGE", `${what} not among the commits, which end at ${head}.`, {
    hint: "log lists the commits that can be read.",
  });
}

async function netOf(line: Line, from: number, to: number, options: DiffOptions): Promise<Net> {
  const [{ reader }, { tables, signal, reverse = false }] = [line, options];
  let [net, known]: [Net | undefined, readonly string[] | undefined] = [undefined, undefined];
  let close = async (): Promise<void> => {};
  try {
    if (replays(reader)) {
      const replay = await new Replays(line, reader, tables, reporterOf(options)).across(from, to);
      close = () => replay.close();
      known = await replay.tables();
      const schema = await replay.schemaChanges();
      net = {
        schema,
        rows: () => replay.changes(signal),
        statements: () => replay.statements(reverse, signal),
        close,
      };
    } else {
      const rows = new RecordRows(line, reader, tables, signal);
      net = await rows.net(from, to);
      close = net.close;
      known = rows.knownTables;
    }
    checkTables(tables ?? [], known);
    return net;
  } catch (error) {
    await close();
    throw error;
  }
}

function reversed({ action, type, name, from, before, after }: SchemaChange): SchemaChange {
  return {
    action: OPPOSITES[action] ?? action,
    type,
    name: from ?? name,
    ...(from !== undefined && { from: name }),
    ...(after !== undefined && { before: after }),
    ...(before !== undefined && { after: before }),
  };
}
