import { openStore } from "@stillopen/store";
import type { Scene } from "../scene.js";
import type { Actor } from "./actor.js";
import { backUp } from "./backups.js";
import { Client } from "./client.js";

/** An app: it opens the store, makes calls from a few tasks at once, and may not close it. */
export function updater(scene: Scene, name: string, calls: number, exclusive: boolean): Actor {
  const { random } = scene;
  const logGroup = random.pick([undefined, undefined, undefined, "apart", false] as const);
  return {
    name,
    rests: 0.5,
    left: calls,
    async run() {
      this.left--;
      const store = await openStore(scene.data, { ...scene.storeOptions, logGroup, exclusive });
      const client = new Client(scene, store);
      let open = true;
      const task = async (): Promise<void> => {
        while (open && this.left-- > 0) {
          try {
            if (random.chance(0.02)) await backUp(scene, store);
            else await client.act();
          } catch (error) {
            scene.excuse(error);
            // The handle may have stopped, or may be as good as new.
            open &&= random.chance(0.6);
          }
          if (random.chance(0.6)) await scene.think();
          open &&= random.chance(0.97);
        }
      };
      await Promise.all(Array.from({ length: random.integer(1, 3) }, task));
      if (random.chance(0.7)) await store.close();
    },
  };
}
