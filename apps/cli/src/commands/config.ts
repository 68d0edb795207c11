import type { Definition, Outcome } from "../command.js";
import { usageError } from "../failure.js";

export const define: Definition = (program, action) => {
  program
    .command("config")
    .description("check a configuration file and its variables, and contact nothing")
    .argument("[file]")
    .option("--schema", "print the JSON Schema of such a file")
    .action(
      action((_, file?: string, flags?: { schema?: boolean }) =>
        run(file ?? program.opts().config, flags?.schema),
      ),
    );
};

async function run(file: string | undefined, wantsSchema = false): Promise<Outcome> {
  const { describedProgram, shapeOf } = await import("../config/shape.js");
  const shape = shapeOf(await describedProgram());
  if (wantsSchema) {
    const schema = (await import("../config/json-schema.js")).jsonSchemaOf(shape);
    return { result: schema, lines: JSON.stringify(schema, undefined, 2).split("\n") };
  }
  if (file === undefined)
    throw usageError("Name a configuration file.", "For its schema, give --schema.");
  const [{ readConfig }, { valueIn }] = [
    await import("../config/read.js"),
    await import("../config/runs.js"),
  ];
  type Listed = Partial<Record<"sources" | "repositories", { location: string }[]>>;
  const config = valueIn(await readConfig(file, shape)) as Listed;
  const sources = (config.sources ?? []).map(({ location }) => location.replace(/\?.*/s, ""));
  const repositories = (config.repositories ?? []).map(({ location }) =>
    location.replace(/\?.*/s, ""),
  );
  return {
    result: { file, sources, repositories },
    lines: [
      `${file} is valid.`,
      ...sources.map((location) => `Source: ${location}`),
      ...repositories.map((location) => `Repository: ${location}`),
    ],
  };
}
