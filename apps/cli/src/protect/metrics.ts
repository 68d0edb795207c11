import {
  type Fleet,
  type FleetSource,
  type GuardEvent,
  type Source,
  status,
} from "@stillopen/backup";
import { Counter, collectDefaultMetrics, Gauge, Registry } from "prom-client";

type Label = { readonly repository?: string };

/** The labels of a fleet's series. Those that do not apply are left out. */
const LABELS = ["repository", "source"];
const COUNTED = ["backup", "compact", "prune", "drill"];

/**
 * What protect has done, from its events, and how things stand at each scrape: from `status` for one source,
 * and from what a fleet has in memory, since a scrape must not open a thousand databases.
 */
export class Metrics {
  readonly #done = new Registry();
  readonly #leading: Gauge | undefined;
  readonly #commits = this.#counter("shipped_commits_total", "Commits shipped");
  readonly #bytes = this.#counter("shipped_bytes_total", "Bytes of log shipped");
  readonly #tasks = this.#counter("tasks_total", "Tasks that finished", ["task"]);
  readonly #problems = this.#counter("problems_total", "Tasks that failed", ["task"]);
  readonly #alone: { readonly source: Source; readonly repository: string } | undefined;
  readonly #fleets = new Map<Label, Fleet>();
  #looking: Promise<Registry> | undefined;

  constructor(alone?: { readonly source: Source; readonly repository: string }) {
    this.#alone = alone;
    this.#leading = alone && gauge(this.#done, "leading", "1 if this process does the work");
    collectDefaultMetrics({ register: this.#done });
    if (alone) this.#startSeries({});
  }

  get contentType(): string {
    return this.#done.contentType;
  }

  watch(fleet: Fleet, label: Label): void {
    this.#fleets.set(label, fleet);
    this.#startSeries(label);
  }

  count(event: GuardEvent, label: Label): void {
    const ofSource = { ...label, ...(event.source !== undefined && { source: event.source }) };
    if (event.type === "lead") this.#leading?.set(Number(event.leading));
    else if (event.type === "problem") this.countProblem(event.task, label);
    else if (event.type === "shipped") {
      this.#commits.inc(ofSource, event.commits);
      this.#bytes.inc(ofSource, event.bytes);
      this.#tasks.inc({ ...label, task: "shipping" });
    } else if (event.type === "removed") {
      for (const counter of [this.#commits, this.#bytes]) counter.remove(ofSource);
    } else if (COUNTED.includes(event.type)) this.#tasks.inc({ ...label, task: event.type });
  }

  countProblem(task: string, label: Label): void {
    this.#problems.inc({ ...label, task });
  }

  async text(): Promise<string> {
    this.#looking ??= this.#look().finally(() => {
      this.#looking = undefined;
    });
    return Registry.merge([await this.#looking, this.#done]).metrics();
  }

  /** A series that appears only with its first failure hides that failure from rate(). */
  #startSeries(label: Label): void {
    for (const task of ["shipping", ...COUNTED]) {
      for (const counter of [this.#tasks, this.#problems]) counter.inc({ ...label, task }, 0);
    }
    for (const task of ["start", "timeline", "backlog", "scrub", "heartbeat", "files"])
      this.#problems.inc({ ...label, task }, 0);
    if (this.#alone) for (const counter of [this.#commits, this.#bytes]) counter.inc(0);
  }

  #lookAtFleets(): Registry {
    const registry = new Registry();
    const series = (name: string, help: string): Gauge => gauge(registry, name, help, LABELS);
    const all = {
      count: series("sources", "Sources that are there now"),
      healthy: series("healthy", "1 if every source is"),
      lag: series("lag_seconds", "The longest lag of any source"),
    };
    const each = {
      healthy: series("source_healthy", "1 if no task of this source is failing"),
      lag: series("source_lag_seconds", "How long its shipping has been under way or failing"),
      position: series("source_shipped_position", "Its last commit in the repository"),
    };
    for (const [label, { sources }] of this.#fleets) {
      const isHealthy = ({ failing }: FleetSource): boolean => Object.keys(failing).length === 0;
      all.count.set(label, sources.length);
      all.healthy.set(label, Number(sources.every(isHealthy)));
      all.lag.set(
        label,
        sources.reduce((most, { lagMs }) => Math.max(most, lagMs / 1000), 0),
      );
      for (const one of sources) {
        const labels = { ...label, source: one.name };
        each.healthy.set(labels, Number(isHealthy(one)));
        each.lag.set(labels, one.lagMs / 1000);
        if (one.position !== undefined) each.position.set(labels, one.position);
      }
    }
    return registry;
  }

  /** What is not known is left out, and never reported as zero. */
  async #look(): Promise<Registry> {
    if (!this.#alone) return this.#lookAtFleets();
    const { source, repository } = this.#alone;
    const found = await status(source).catch(() => undefined);
    const own = found?.repositories.find(({ location }) => location === repository);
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

  #counter(name: string, help: string, labels: string[] = []): Counter {
    const labelNames = [...LABELS, ...labels];
    return new Counter({ name: `stillopen_${name}`, help, labelNames, registers: [this.#done] });
  }
}

function gauge(registry: Registry, name: string, help: string, labelNames: string[] = []): Gauge {
  return new Gauge({ name: `stillopen_${name}`, help, labelNames, registers: [registry] });
}
