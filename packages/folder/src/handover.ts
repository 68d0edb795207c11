// Records go from the process that reads a folder to its parent through slots in a file that has no name.
// A pipe would hold too little for the reader to get ahead, and would leave every byte to the collector.

/** Room for a batch, and for the record that filled it. */
export const SLOT_BYTES = 1.25 * 2 ** 20;
export const SLOTS = 6;

export interface Handed {
  readonly length: number;
  readonly watermark: number;
}
