import { writeFileSync } from "node:fs";
import { GENERATED } from "./generated.js";

for (const [path, generate] of Object.entries(GENERATED))
  writeFileSync(new URL(`../../${path}`, import.meta.url), await generate());
