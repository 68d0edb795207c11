/** Plain text as Markdown shows it: `<` and `*` stay themselves, and a flag is set as code. */
export function prose(text) {
  return text
    .split(/(`[^`]*`)/)
    .map((part, index) =>
      index % 2 ? part : part.replace(/[<*]/g, "\\$&").replace(/--[a-z][a-z-]*/g, "`$&`"),
    )
    .join("");
}

/** A line of the help, such as "copy only this one", as a sentence. */
export function sentence(help) {
  return `${prose(help).replace(/^(?!lz4|fuzzy)[a-z]/, (first) => first.toUpperCase())}.`;
}

export function table(heads, rows) {
  const line = (cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [line(heads), `|${"---|".repeat(heads.length)}`, ...rows.map(line)].join("\n");
}

/** A whole generated page. `from` says where a change to it has to be made. */
export function page(from, blocks) {
  const notice = `<!-- \`pnpm manual\` writes this page from ${from}. -->`;
  return `${[notice, ...blocks].join("\n\n")}\n`;
}
