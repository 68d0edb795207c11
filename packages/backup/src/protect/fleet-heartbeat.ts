// What a fleet does for its one heartbeat: it has its sources look, and gathers what they say.
import { type Vault, wait } from "@stillopen/objects/internal";
import type { Said } from "./heart.js";
import type { Member } from "./member.js";
import type { Roster } from "./roster.js";

/** How long idle sources are given to confirm that they are current, before a heartbeat. */
const ANSWER_MS = 100;
/** They are asked a few at a time, since a thousand at once would hold up the shipments of the busy ones. */
const STIRRING = { together: 10, pauseMs: 50, mostMs: 10_000, shareOfInterval: 1 / 4 };

/** Idle sources are seldom polled, and a heartbeat vouches only for a time at which one was. */
export async function stirAll(
  members: readonly Member[],
  everyMs: number,
  signal: AbortSignal,
): Promise<void> {
  const mostMs = Math.min(STIRRING.mostMs, everyMs * STIRRING.shareOfInterval);
  const pauseMs = Math.min(STIRRING.pauseMs, (mostMs * STIRRING.together) / members.length);
  for (const [index, member] of members.entries()) {
    if (index > 0 && index % STIRRING.together === 0) await wait(pauseMs, signal);
    if (signal.aborted) return;
    member.guard?.stir();
  }
  await wait(Math.min(ANSWER_MS, everyMs), signal);
}

/** `top` is the repository's as it was last found, for when no source has it. */
export function saidBy({ members, unreachable }: Roster, top: Vault | undefined): Said | undefined {
  const unprotected: Record<string, number> = {};
  const count = (code: string, more: number): void => {
    if (more > 0) unprotected[code] = (unprotected[code] ?? 0) + more;
  };
  const said = members.flatMap(({ guard, failure }) => {
    const pulse = guard?.pulse;
    if (!pulse && failure) count(failure.code, 1);
    return pulse ?? [];
  });
  for (const [code, more] of unreachable) count(code, more);
  const vault = said[0]?.vault.withSignal(undefined) ?? top;
  const hasFailures = Object.keys(unprotected).length > 0;
  // With nothing to say of its sources, it is another process that leads them.
  if (!vault || (said.length === 0 && !hasFailures && members.length > 0)) return undefined;
  return { vault, sources: said.map(({ pulse }) => pulse), ...(hasFailures && { unprotected }) };
}
