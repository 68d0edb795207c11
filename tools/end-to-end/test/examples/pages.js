import { codeBlocksOf, PAGES } from "../../harness/pages.js";

export const BLOCKS = PAGES.flatMap(codeBlocksOf);
