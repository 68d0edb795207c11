import type { Actor } from "./actors/actor.js";
import { audit } from "./actors/audit.js";
import { backupJob, protector } from "./actors/backups.js";
import { restorer } from "./actors/restores.js";
import { updater } from "./actors/updater.js";
import { upkeeper } from "./actors/upkeep.js";
import { explain } from "./model/explain.js";
import type { Scene } from "./scene.js";
import { LONGEST_FAULT_MS } from "./world/nemesis.js";

/** Faults stop by then, and everyone has as long again to finish. */
const PHASE_MS = 60 * 60_000;

/** Everybody at once under faults, then an audit in calm, then the model. */
export function startCrowd(scene: Scene): void {
  const { kernel, nemesis, random } = scene;
  if (random.chance(0.2)) scene.backlog = { maxBacklog: random.integer(20, 400) };
  const cast = castOf(scene);
  let running = cast.length;
  const finish = (): void => {
    nemesis.active = false;
    if (random.chance(0.7)) nemesis.cutPower();
    // By then every late write has landed, and every lease has lapsed.
    kernel.spawn("audit", 3 * LONGEST_FAULT_MS, async () => {
      scene.history.times.clocksAgree = !nemesis.hasStruck("clock jump");
      explain(scene.history, await audit(scene));
      kernel.stop();
    });
  };
  for (const actor of cast)
    supervise(scene, actor, () => --running === 0 && kernel.after(0, undefined, finish));
  kernel.after(PHASE_MS, undefined, () => {
    nemesis.active = false;
  });
  kernel.after(2 * PHASE_MS, undefined, () => kernel.stop(kernel.stuck("long after the faults")));
}

function castOf(scene: Scene): Actor[] {
  const { random } = scene;
  const some = (count: number, role: string, make: (name: string) => Actor): Actor[] =>
    Array.from({ length: count }, (_, index) => make(`${role}-${index + 1}`));
  const updaters = random.pick([1, 2, 2, 3]);
  const exclusive = updaters === 1 && random.chance(0.5);
  const calls = Math.ceil(random.integer(14, 30) / updaters);
  return [
    ...some(updaters, "updater", (name) => updater(scene, name, calls, exclusive)),
    ...some(random.pick([1, 1, 2]), "backup", (name) =>
      backupJob(scene, name, random.integer(1, 3)),
    ),
    ...some(random.pick([0, 0, 1, 1, 2]), "protect", (name) => protector(scene, name, 2)),
    ...some(random.pick([0, 1, 1, 2]), "upkeep", (name) => upkeeper(scene, name, 2)),
    ...some(random.pick([0, 1]), "restore", (name) => restorer(scene, name, 2)),
  ];
}

function supervise(scene: Scene, actor: Actor, onDone: () => void): void {
  const { kernel, random, tempoMs } = scene;
  const restMs = random.next() * 2 * actor.rests * tempoMs;
  if (actor.isWanted?.() === false && random.chance(0.97)) {
    kernel.after(restMs, undefined, () => supervise(scene, actor, onDone));
    return;
  }
  const process = kernel.spawn(actor.name, restMs, () =>
    actor.run().catch((error) => scene.excuse(error)),
  );
  process.onEnd.push(() => (actor.left > 0 ? supervise(scene, actor, onDone) : onDone()));
}
