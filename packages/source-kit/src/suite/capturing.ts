import assert from "node:assert/strict";
import { verify } from "@stillopen/backup";
import { type Capture, entriesIn, type KeyRange, rangeOfDataSet } from "@stillopen/core/internal";
import { seededBytes } from "@stillopen/driver-kit/internal";
import { randomId } from "@stillopen/objects";
import { type Cases, expectRefusal, keyOf } from "./bench.js";

/** With values of this size, they fill several blocks. */
const MANY = { records: 600, valueBytes: 5000 };

async function keysIn(capture: Capture, range: KeyRange): Promise<Buffer[]> {
  const keys: Buffer[] = [];
  for await (const { bytes } of capture.blocks(range))
    for (const { key } of entriesIn(bytes, "A block", keys.at(-1))) keys.push(Buffer.from(key));
  return keys;
}

export const capturing: Cases = {
  async "an empty database is backed up"(bench) {
    const running = await bench.open();
    await running.backUp();
    await bench.expectRestore(running.contents);
  },

  async "keys and values are any bytes, of any length"(bench) {
    const running = await bench.open();
    const long = seededBytes("key", bench.subject.maxKeyBytes ?? 70_000);
    const short = [[], [0], [0, 0], [0x7f], [0x80], [0xc3, 0x28], [0xff], [0xff, 0xff]];
    const keys = [...short.map((bytes) => Buffer.from(bytes)), long];
    await running.write(keys.map((key, index) => [key, seededBytes(index, index)]));
    await running.write([
      [keyOf(0), Buffer.alloc(0)],
      [keyOf(1), seededBytes("value", 3 * 2 ** 20)],
    ]);
    await running.backUp();
    await bench.expectRestore(running.contents);
  },

  async "blocks are in order, keep to their range, and can be read again"(bench) {
    const running = await bench.open();
    await running.change(0, MANY.records, MANY.valueBytes);
    // It also has every participant write back, which nobody asks of them below.
    await running.backUp();
    await running.inSession("backup", async (session) => {
      const capture = await session.capture({ backup: randomId(), mode: "snapshot" });
      for (const { id } of capture.state.dataSets) {
        const whole = rangeOfDataSet(id);
        const keys = await keysIn(capture, whole);
        const half = keys.length >> 1;
        const rest = await keysIn(capture, { ...whole, start: keys[half] ?? whole.start });
        const isRest =
          rest.length === keys.length - half &&
          rest.every((key, at) => keys[half + at]?.equals(key));
        assert.ok(isRest, "A second reading, from the middle key on, gave other keys.");
      }
    });
    await bench.expectRestore(running.contents);
  },

  async "an increment has every insertion, update and deletion"(bench) {
    const running = await bench.open();
    await running.change(10, MANY.records, MANY.valueBytes);
    await running.backUp();
    const points = [];
    for (const first of [0, 300, MANY.records, 301]) {
      await running.change(first, 20);
      const { id, fullBecause } = await running.backUp({ incremental: true });
      assert.equal(fullBecause, undefined, `It was a full backup: ${fullBecause}.`);
      points.push({ id, contents: running.contents });
    }
    for (const { id, contents } of points) await bench.expectRestore(contents, { backup: id });
  },

  async "a cancelled backup lets go of all that it held"(bench) {
    const running = await bench.backedUp();
    const cancel = new AbortController();
    const onProgress = ({ step }: { step: string }): void =>
      void (step === "copy" && cancel.abort());
    await expectRefusal(
      "The backup",
      running.backUp({ signal: cancel.signal, onProgress }),
      "ABORTED",
    );
    await running.change(5, 5);
    await running.backUp();
    await bench.expectRestore(running.contents);
  },

  async "a sharp backup is refused while the app is at work"(bench) {
    const running = await bench.backedUp();
    await expectRefusal(
      "A sharp backup",
      running.backUp({ mode: "sharp" }),
      "STORE_OPEN",
      "UNSUPPORTED",
    );
    await bench.expectRestore(running.contents);
  },

  async "its kind is entered for drills"(bench) {
    const running = await bench.backedUp();
    const { drills } = await verify(bench.repository, { drill: true });
    assert.equal(drills.length, 1);
    await bench.expectRestore(running.contents);
  },
};

export const snapshots: Cases = {
  async "a snapshot has nothing that was written after its Recovery Time"(bench) {
    const running = await bench.open();
    await running.change(0, MANY.records, MANY.valueBytes);
    const { contents } = running;
    let writes = 0;
    const { id } = await running.backUp({
      mode: "snapshot",
      async onProgress({ step }) {
        if (step === "control-record" || step === "copy")
          await running.change(MANY.records - ++writes, 3);
      },
    });
    await bench.expectRestore(contents, { backup: id });
  },
};
