import { chmodSync, lstatSync, readdirSync, rmSync } from "node:fs";

/** Removes what is at a path, even if a folder in it is read-only. It follows no link. */
export function removeTree(path: string | Buffer): void {
  const remove = (): void => rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  try {
    remove();
  } catch {
    openUp(Buffer.from(path));
    remove();
  }
}

function openUp(path: Buffer): void {
  if (!lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) return;
  chmodSync(path, 0o700);
  for (const name of readdirSync(path, "buffer"))
    openUp(Buffer.concat([path, Buffer.from("/"), name]));
}
