import type { SessionPurpose, Source, SourceSession } from "@stillopen/core";
import { openCheckedSession } from "../source-checks.js";

/** A source's session as the engine uses it: checked, and with a default for each optional part. */
export type OpenSource = SourceSession;

export function openSource(source: Source, purpose: SessionPurpose): Promise<OpenSource> {
  return openCheckedSession(source, purpose);
}
