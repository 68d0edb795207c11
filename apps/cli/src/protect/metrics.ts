import { type GuardEvent, type Source, status } from "@stillopen/backup";
import { Counter, collectDefaultMetrics, Gauge, Registry } from "prom-client";

/** What protect has done, from its events, and how the source stands, from `status` at each scrape. */
export class Metrics {
  readonly #done = new Registry();
  readonly #leading = gauge(this.#done, "leading", "1 if this process does the work");
  readonly #commits = this.#counter("shipped_commits_total", "Commits shipped");
  readonly #bytes = this.#counter("shipped_bytes_total", "Bytes of log shipped");
  readonly #tasks = this.#counter("tasks_total", "Tasks that finished", ["task"]);
  readonly #problems = this.#counter("problems_total", "Tasks that failed", ["task"]);
  readonly #repository: string;
  readonly #source: Source;
  #looking: Promise<Registry> | undefined;

  constructor(source: Source, repository: string) {
    this.#source = source;
    this.#repository = repository;
    collectDefaultMetrics({ register: this.#done });
    // A series that appears only with its first failure hides that failure from rate().
    for (const task of ["shipping", "backup", "compact", "prune", "drill"]) {
      for (const counter of [this.#tasks, this.#problems]) counter.inc({ task }, 0);
    }
    for (const task of ["start", "timeline", "backlog", "scrub", "heartbeat"])
      this.#problems.inc({ task }, 0);
  }

  get contentType(): string {
    return this.#done.contentType;
  }

  count(event: GuardEvent): void {
    if (event.type === "lead") this.#leading.set(Number(event.leading));
    else if (event.type === "problem") this.countProblem(event.task);
    else if (event.type === "shipped") {
      this.#commits.inc(event.commits);
      this.#bytes.inc(event.bytes);
      this.#tasks.inc({ task: "shipping" });
    } else if (event.type !== "recovered") this.#tasks.inc({ task: event.type });
  }

  countProblem(task: string): void {
    this.#problems.inc({ task });
  }

  async text(): Promise<string> {
    this.#looking ??= this.#look().finally(() => {
      this.#looking = undefined;
    });
    return Registry.merge([await this.#looking, this.#done]).metrics();
  }

  /** What is not known is left out, and never reported as zero. */
  async #look(): Promise<Registry> {
    const found = await status(this.#source).catch(() => undefined);
    const own = found?.repositories.find(({ location }) => location === this.#repository);
    const attached = own?.position === undefined ? undefined : own;
    const { lastBackup, lastDrill } = own ?? {};
    const registry = new Registry();
    const set = (name: string, help: string, value: number | undefined): void => {
      if (value !== undefined) gauge(registry, name, help).set(value);
    };
    set("healthy", "1 if status finds no problem", Number(found?.healthy === true && !!attached));
    set("position", "The source's last commit", found?.position);
    set("updaters", "Handles that are open for update", found?.updaters.length);
    set("shipped_position", "The last commit in the repository", attached?.position);
    set("backlog_commits", "Commits that the repository lacks", attached?.backlog);
    set("backlog_bytes", "The disk that their log takes", attached?.backlogBytes);
    set("backlog_limit_bytes", "Past this they become a gap", attached?.maxBacklogBytes);
    set("lag_seconds", "The age of the oldest of those", attached && attached.lagMs / 1000);
    set(
      "last_backup_timestamp_seconds",
      "When the last backup was taken",
      lastBackup && lastBackup.time / 1000,
    );
    set(
      "last_drill_timestamp_seconds",
      "When the last drill ended",
      lastDrill && lastDrill.time / 1000,
    );
    set("last_drill_passed", "1 if it passed", lastDrill && Number(lastDrill.passed));
    return registry;
  }

  #counter(name: string, help: string, labelNames: string[] = []): Counter {
    return new Counter({ name: `stillopen_${name}`, help, labelNames, registers: [this.#done] });
  }
}

function gauge(registry: Registry, name: string, help: string): Gauge {
  return new Gauge({ name: `stillopen_${name}`, help, registers: [registry] });
}
