const LOCAL = new URL("../../../drivers/local/dist/index.js", import.meta.url).href;

/**
 * The source of a third party's driver package: far://name is a folder that counts as remote.
 * FAIL_CREATE makes writes of matching names fail, and LOSE_DELETES breaks the contract.
 */
export const FOLDER_DRIVER = `
import { local } from ${JSON.stringify(LOCAL)};
const { FAIL_CREATE, LOSE_DELETES } = process.env;
function far(url) {
  const { objects } = local("far-" + url.slice(6));
  const create = objects.create.bind(objects);
  objects.create = async (name, ...rest) => {
    if (FAIL_CREATE && name.match(FAIL_CREATE)) {
      throw Object.assign(new Error("No room."), { name: "StillOpenError", code: "DISK_FULL" });
    }
    return create(name, ...rest);
  };
  if (LOSE_DELETES) objects.delete = async () => {};
  return { location: url, remote: true, objects };
}
export default { schemes: { far } };
`;
