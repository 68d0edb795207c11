import type { BackupResult, Progress } from "@stillopen/backup";
import { count } from "../output/timeline.js";
import type { Stage } from "../stage.js";

const COPY_PARTS = 4;

/** `halfWay` runs when half of the records are copied. */
export async function backUp(stage: Stage, halfWay: () => Promise<void>): Promise<BackupResult> {
  const { timeline, updaters } = stage;
  let partsCopied = 0;

  // The copy is held at each quarter until more moves commit, so it is fuzzy on any machine.
  async function onCopy({ done = 0, total = 0 }: Progress): Promise<void> {
    while (partsCopied < COPY_PARTS && done * COPY_PARTS >= total * (partsCopied + 1)) {
      timeline.event("copy", `${count(done)} of ${count(total)} records, while updates go on`);
      if (++partsCopied === COPY_PARTS / 2) await halfWay();
      if (partsCopied < COPY_PARTS) await updaters.commit(1 / COPY_PARTS);
    }
  }

  const result = await stage.backUp({
    onProgress(progress) {
      if (progress.step === "copy") return onCopy(progress);
      const line = describe(progress, updaters.nameOf(progress.participant ?? ""));
      return line && timeline.event(...line);
    },
  });
  const kibibytes = Math.round((result.copyBytes + result.logBytes) / 1024);
  timeline.event("backed up", `${count(kibibytes)} KiB, compressed and encrypted`, "green");
  for (const warning of result.warnings) timeline.event("warning", warning, "red");
  return result;
}

function describe(progress: Progress, who: string): [step: string, text: string] | undefined {
  const { step, position, done, total = 0 } = progress;
  switch (step) {
    case "recovery-time":
      return ["Recovery Time", `the backup needs the log from position ${position}`];
    case "request":
      return ["request", `${total} updaters are asked to take part`];
    case "tie-ups":
      return ["tie-ups", `${who} has renewed what its log's tokens mean`];
    case "answer":
      return ["answer", `${who} has written back its buffer`];
    case "stand-in":
      return ["stand-in", `${who} was slow, so its part is done from the log`];
    case "answers-in":
      return ["answers in", `storage has every commit up to ${position}`];
    case "control-record":
      return ["control record", "the repository has the Recovery Time"];
    case "archive":
      return done === total
        ? ["archive", `${count(total)} commits, merged from the logs`]
        : undefined;
    case "check":
      return ["check", "copy plus log has the live count and digest"];
    case "publish":
      return ["publish", `the backup restores to ${position} and later`];
    default:
      return undefined;
  }
}
