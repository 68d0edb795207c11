// Removes a drill's folder once the process that made it lets go, or dies.
import { removeTree } from "../files/remove-tree.js";

const sweep = (): void => removeTree(process.argv[2] as string);

if (process.connected) process.on("disconnect", sweep);
else if (process.send) sweep();
