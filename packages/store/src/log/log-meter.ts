import {
  type Driver,
  isStillOpenError,
  type KeptLog,
  type Point,
  SIZES,
} from "@stillopen/core/internal";
import { LOG_FOLDERS, ObjectLogSink } from "@stillopen/objects/internal";
import type { LogParts } from "../location/parts.js";
import type { Place, Places } from "../location/place.js";
import { notedFloor } from "./commit-log.js";
import { readFramedLog } from "./open-log.js";

/** A part of the log that can be retired by itself: a generation, or a numbered batch. */
interface Part {
  readonly base: number;
  readonly bytes: number;
}

/** Measures a store's log, and the room around it. What a driver cannot measure counts as nothing. */
export class LogMeter {
  /** Whether the log is all that would outlive the machine with the data. */
  readonly isIrreplaceable: boolean;
  readonly #place: Place;
  readonly #parts: LogParts;
  /** The sizes of segments that can grow no more, by name. */
  #final = new Map<string, number>();

  constructor({ data, logs }: Places, parts: LogParts) {
    this.isIrreplaceable = logs.driver.remote && !data.driver.remote;
    this.#place = logs;
    this.#parts = parts;
  }

  /** Whether the log is on a volume that it could fill. Measuring it then costs no request. */
  get hasVolume(): boolean {
    return this.#parts.sink.kind === "appending" && this.#driver.measureLog !== undefined;
  }

  get #driver(): Driver {
    return this.#place.driver;
  }

  async freeBytes(): Promise<number> {
    const space = this.hasVolume ? await this.#driver.measureLog?.([]) : undefined;
    return space?.freeBytes ?? Number.POSITIVE_INFINITY;
  }

  /**
   * `bytesAfter` leaves out the part in which a position lies, so that log which has been shipped
   * never counts against a limit. For the points in `exactlyAfter` it reads that part, and is exact.
   */
  async measure(exactlyAfter: readonly Point[] = []): Promise<KeptLog> {
    const { parts, floor, freeBytes } = await this.#survey();
    const start = Math.max(parts[0]?.base ?? 0, floor, 1) - 1;
    const rest = new Map<number, number>();
    for (const point of exactlyAfter) {
      if (point.position < start || this.#parts.sink.kind === "numbered") continue;
      const next = parts.find(({ base }) => base > point.position)?.base;
      rest.set(point.position, await this.#bytesBetween(point, next));
    }
    const all = [...parts, ...(await this.#parts.pieces.sizes())];
    const bytesAfter = (position: number): number =>
      all.reduce(
        (sum, { base, bytes }) => (base > position ? sum + bytes : sum),
        rest.get(position) ?? 0,
      );
    if (this.hasVolume || this.isIrreplaceable) return { start, freeBytes, bytesAfter };
    const { unboundedBacklogBytes, unboundedBacklogBatches } = SIZES;
    const meanBytes = bytesAfter(start) / parts.length;
    const byCount =
      parts.length > 0 && meanBytes > 0 ? meanBytes * unboundedBacklogBatches : Infinity;
    const defaultLimit = Math.floor(Math.min(unboundedBacklogBytes, byCount));
    return { start, freeBytes, bytesAfter, defaultLimit };
  }

  async #survey(): Promise<{ parts: Part[]; floor: number; freeBytes: number }> {
    const { sink, coordinator } = this.#parts;
    const freeBytes = await this.freeBytes();
    if (sink.kind === "numbered") {
      const [parts, floor] = await Promise.all([this.#numberedParts(), sink.floor()]);
      return { parts, floor, freeBytes };
    }
    const segments = await sink.list();
    const newest = segments.reduce((highest, { base }) => Math.max(highest, base), 0);
    const unknown = segments.filter(({ name }) => !this.#final.has(name));
    const measured = (await this.#driver.measureLog?.(unknown))?.sizes ?? [];
    const sizes = new Map(unknown.map(({ name }, index) => [name, measured[index] ?? 0]));
    const final = new Map<string, number>();
    const parts = segments.map(({ name, base }) => {
      const bytes = sizes.get(name) ?? this.#final.get(name) ?? 0;
      if (base < newest) final.set(name, bytes);
      return { base, bytes };
    });
    this.#final = final;
    parts.sort((a, b) => a.base - b.base);
    return { parts, floor: await notedFloor(coordinator), freeBytes };
  }

  async #numberedParts(): Promise<Part[]> {
    const { sink } = this.#parts;
    if (sink.kind === "numbered" && !(sink instanceof ObjectLogSink))
      return (await sink.list()).map((base) => ({ base, bytes: 0 }));
    const folder = LOG_FOLDERS[0] as string;
    return (await this.#place.objects.list(folder))
      .map(({ name, size }) => ({ base: Number(name.slice(folder.length)), bytes: size }))
      .filter(({ base }) => Number.isInteger(base));
  }

  /** From a point to the next base, or to the end of the log. */
  async #bytesBetween(point: Point, base: number | undefined): Promise<number> {
    let bytes = 0;
    try {
      for await (const { frame } of readFramedLog(this.#parts, point, base && base - 1))
        bytes += frame.bytes.length;
    } catch (error) {
      // Whoever needs that log reports this.
      if (!isStillOpenError(error, "RETIRED", "DAMAGED", "FOREIGN_HISTORY")) throw error;
    }
    return bytes;
  }
}
