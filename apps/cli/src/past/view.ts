import { type DatabaseView, openQuery } from "@stillopen/backup";
import type { Point } from "../arguments/point-flags.js";
import type { Context } from "../context.js";
import type { Subject } from "./subject.js";

/** A live database as it is now needs no repository. */
export function openView(
  { signal }: Context,
  { of, read }: Subject,
  { options }: Point,
): Promise<DatabaseView> {
  if (Object.keys(options).length === 0) return openQuery(of, { signal });
  return read((repository) => openQuery(of, { ...options, repository, signal }));
}
