import { erase } from "../setup/location.js";
import type { Stage } from "../stage.js";

export async function deleteData({ places, timeline }: Stage): Promise<void> {
  const { data, logs, repository } = places;
  await erase(data);
  if (data.kind === "disk" && logs.kind !== "disk" && repository.kind !== "disk") {
    timeline.event("machine lost", "its processes and files are gone; buckets remain", "red");
  } else {
    timeline.event("data lost", "only the logs and the repository remain", "red");
  }
}
