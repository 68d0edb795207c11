import type { Attachment, BackupNote, SourceLedger } from "@stillopen/core";
import { padded, type Vault } from "@stillopen/objects";
import * as v from "valibot";

const PINS = "log/pins/";
const PIN = /^log\/pins\/([0-9a-f]{16})-(\d{15})$/;
const HISTORY = "log/history/";

interface Pin {
  readonly name: string;
  readonly repository: string;
  readonly position: number;
}

/** A store's attachments and past backups, as small objects in its log location. */
export class Ledger implements SourceLedger {
  readonly #vault: Vault;

  constructor(vault: Vault) {
    this.#vault = vault;
  }

  /** The position after which some repository still needs the log, if any does. */
  async lowestPin(): Promise<number> {
    return Math.min(...latestOf(await this.#pins()).map(({ position }) => position));
  }

  async attachments(): Promise<Attachment[]> {
    const attachments: Attachment[] = [];
    for (const { name, repository, position } of latestOf(await this.#pins())) {
      const pin = await this.#vault.readJson(name, v.object({ location: v.string() }));
      // It has just been moved on.
      if (!pin) return this.attachments();
      attachments.push({ repository, position, location: pin.location });
    }
    return attachments;
  }

  async attach({ repository, position, location }: Attachment): Promise<void> {
    await this.#vault.createJson(`${PINS}${repository}-${padded(position)}`, { location });
    await this.#unpin((pin) => pin.repository === repository && pin.position < position);
  }

  detach(repository: string): Promise<void> {
    return this.#unpin((pin) => pin.repository === repository);
  }

  async remember(backup: BackupNote): Promise<void> {
    await this.#vault.uploadJson(HISTORY + backup.id, backup);
  }

  async remembers(backup: string): Promise<boolean> {
    return (await this.#vault.objects.sizeOf(HISTORY + backup)) !== undefined;
  }

  async hasBackup(): Promise<boolean> {
    return (await this.#vault.objects.list(HISTORY, 1)).length > 0;
  }

  async #unpin(wanted: (pin: Pin) => boolean): Promise<void> {
    await this.#vault.objects.delete((await this.#pins()).filter(wanted).map(({ name }) => name));
  }

  async #pins(): Promise<Pin[]> {
    return (await this.#vault.objects.list(PINS)).flatMap(({ name }) => {
      const [, repository, position] = PIN.exec(name) ?? [];
      return repository ? [{ name, repository, position: Number(position) }] : [];
    });
  }
}

/** Pins come sorted, so the last one of each repository wins. */
function latestOf(pins: readonly Pin[]): Pin[] {
  return [...new Map(pins.map((pin) => [pin.repository, pin])).values()];
}
