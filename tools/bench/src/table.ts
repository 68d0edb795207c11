import type { Row } from "./bench.js";

export const perSecond = (rate: number): string =>
  `${Number(rate.toPrecision(3)).toLocaleString("en")}/s`;
export const seconds = (value: number): string => `${value.toFixed(value < 10 ? 2 : 1)} s`;
export const milliseconds = (value: number): string => `${value.toFixed(value < 10 ? 1 : 0)} ms`;
export const microseconds = (value: number): string => `${value.toFixed(value < 100 ? 1 : 0)} µs`;
export const mebibytes = (bytes: number): string =>
  `${(bytes / 2 ** 20).toFixed(bytes < 2 ** 24 ? 1 : 0)} MiB`;

/** A ratio to a peer, with the least that it should be. */
export function against(ratio: number, least?: number): Pick<Row, "ratio" | "target"> {
  return least === undefined
    ? { ratio }
    : { ratio, target: { text: `${least} ×`, met: ratio >= least } };
}

export function tableOf(rows: readonly Row[]): string {
  const cells = rows.map(({ work, ours, peer = "", ratio, target }) => [
    work,
    ours,
    peer,
    ratio === undefined ? "" : `${ratio.toFixed(2)} ×`,
    target ? `${target.text}: ${target.met ? "met" : "**missed**"}` : "",
  ]);
  const heads = ["Work", "StillOpen", "Peer", "Ratio", "Target"];
  return [heads, heads.map(() => "---"), ...cells]
    .map((line) => `| ${line.join(" | ")} |`)
    .join("\n");
}
