import { builtFilesOf } from "@stillopen/core/internal";

/** Where this package's scripts are, by their paths in src/. */
export const BUILT_FILES: URL = builtFilesOf("@stillopen/source-kit", import.meta.url);
