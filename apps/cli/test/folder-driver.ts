const LOCAL = new URL("../../../drivers/local/dist/index.js", import.meta.url).href;

/**
 * The source of a third party's driver package: far://name is a folder that counts as remote.
 * FAIL_CREATE makes writes of matching names fail, and LOSE_DELETES breaks the contract. There is an
 * outage while the file DOWN_WHILE exists.
 */
export const FOLDER_DRIVER = `
import { existsSync } from "node:fs";
import { local } from ${JSON.stringify(LOCAL)};
const { FAIL_CREATE, LOSE_DELETES, DOWN_WHILE } = process.env;
function far(url) {
  const { objects } = local("far-" + url.slice(6));
  const create = objects.create.bind(objects);
  objects.create = async (name, ...rest) => {
    if (FAIL_CREATE && name.match(FAIL_CREATE)) {
      throw Object.assign(new Error("No room."), { name: "StillOpenError", code: "DISK_FULL" });
    }
    return create(name, ...rest);
  };
  for (const method of DOWN_WHILE ? ["create", "read", "stat", "list"] : []) {
    const call = objects[method].bind(objects);
    objects[method] = (...given) => {
      if (existsSync(DOWN_WHILE)) throw Object.assign(new Error("Down."), { retryable: true });
      return call(...given);
    };
  }
  if (LOSE_DELETES) objects.delete = async () => {};
  return { location: url, remote: true, objects };
}
export default { schemes: { far } };
`;
