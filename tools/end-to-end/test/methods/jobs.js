import { startChild } from "../../harness/child.js";

/** Runs job.js as far as its first halt. `next()` lets it go on to the one after. */
export async function startHalted(input, env) {
  const child = startChild(new URL("./job.js", import.meta.url), input, env);
  let halts = 0;
  const halted = () => {
    const wanted = `halted ${++halts}`;
    return child.message((message) => message === wanted);
  };
  await halted();
  const next = () => {
    child.send("go");
    return halted();
  };
  return { ...child, next };
}
